import type { CheckReport, Claim } from '@readback/contracts';

const LABEL_WIDTH = 15;

const controlOf = ({ control }: Claim): string | undefined =>
  control && (control.version === undefined ? control.id : `${control.id} v${control.version}`);

export const findingCodes = ({ findings }: Claim): string[] => [...new Set(findings.map(({ code }) => code))];

const checkText = ({ capability, entity, outcome, method, read_at, reason }: CheckReport) =>
  `${capability}(${entity ?? ''}): ${outcome ? `${outcome}, read${method ? ` by ${method}` : ''} at ${read_at}` : 'not read yet'}` +
  (reason ? `: ${reason}` : '');

type Field = [label: string, value: string | undefined];

const linesOf = (fields: Field[]) =>
  fields.filter(([, value]) => value).map(([label, value]) => label.padEnd(LABEL_WIDTH) + value);

/** What was said, what was tested and what was found: enough to see why a claim has its grade. */
export const briefOf = (claim: Claim): string[] =>
  linesOf([
    ['Claim', claim.id],
    ['Run', claim.run && claim.run + (claim.turn === undefined ? '' : `, turn ${claim.turn}`)],
    ['Said', claim.summary],
    ['Tested', claim.assertion],
    ...claim.findings.map(({ code, message }): Field => ['Finding', `${code}: ${message}`]),
    ['Missing', claim.missing.join(', ')],
    ...claim.superseded_by.map((id): Field => ['Superseded by', id]),
  ]);

/** The brief, and all else that is known of a claim. */
export const detailsOf = (claim: Claim): string[] => [
  ...linesOf([
    ['Status', [claim.status, !claim.settled && 'not settled', claim.stale && 'stale'].filter(Boolean).join(', ')],
    ['Level', claim.level],
  ]),
  ...briefOf(claim),
  ...linesOf([
    ['Control', controlOf(claim)],
    ['Entity', claim.entity],
    ['Params', claim.params && JSON.stringify(claim.params)],
    ['Scope', claim.scope_key],
    ['Agent', claim.agent],
    ['Recorded', `${claim.recorded_at}, seq ${claim.seq}, by ${claim.publisher} (${claim.authority})`],
    ['Derived from', claim.derived_from],
    ['Supersedes', claim.supersedes],
    ...(claim.cites ?? []).map((cite): Field => ['Cites', cite.url ?? cite.artifact ?? cite.event]),
    ...claim.checks.map((check): Field => ['Check', checkText(check)]),
    ...claim.evidence.map(({ kind, authority, id }): Field => ['Evidence', `${id} ${kind} (${authority})`]),
  ]),
];
