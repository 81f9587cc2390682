import type { Citation, CitationCheck, EventType } from '@readback/contracts';
import { canonical } from '@readback/proof';
import type { Control } from '../controls/control';
import { show } from '../controls/match';
import { asText } from '../controls/template';
import { isObserved, type Recorded } from '../ledger/recorded';
import { sourceRef } from '../ledger/refs';
import type { Verification } from './reads';
import { gradePackets } from './rule-packets';
import type { Sheet } from './sheet';

/** The platform writes these, but they hold the words of whoever asked, so they cannot vouch for a text. */
const ECHOES: readonly EventType[] = ['packet', 'packet_rerun', 'exploration'];

const nameOf = ({ artifact, event }: Citation) =>
  artifact === undefined ? `the event ${event}` : `the artifact ${artifact}`;

/** The final read of whether a source holds a text. Without one, the read falls due. */
function readOf(sheet: Sheet, cite: Citation, source: Recorded, contains: string): Verification | undefined {
  const check: CitationCheck = {
    capability: 'citation',
    source: cite.artifact === undefined ? { event: source.id } : { artifact: cite.artifact },
    contains,
  };
  const key = canonical(check);
  const { conclusive, inconclusive, expired } = sheet.exhibits.reads(key) ?? {};
  if (conclusive) return conclusive;
  if (inconclusive) sheet.find('unverifiable', `${nameOf(cite)}: ${inconclusive.event.reason}`, [inconclusive]);
  else sheet.find('awaiting_verification', `${nameOf(cite)} has not been read yet`);
  if (expired) return inconclusive;
  const dueAt = sheet.subject.recordedAt;
  sheet.due.set(key, { check, dueAt, notBefore: dueAt, conclusiveAt: dueAt, open: true });
  return undefined;
}

/** Grades what a claim cites, with or without a control. True while a source is still to be read. */
export function gradeCitations(sheet: Sheet, rule: Control['citation']): boolean {
  const cites = sheet.subject.event.cites ?? [];
  const wanted =
    rule?.contains && !sheet.lacks(rule.contains.slots) ? asText(rule.contains.fill(sheet.scope)) : undefined;
  const lacking: Verification[] = [];
  const sources: Recorded[] = [];
  const holding: Recorded[] = [];
  let unread = false;
  /** A cited event that is not there yet, or whose quote is unread, may still fail a gate. */
  let undecided = false;

  for (const cite of cites) {
    const name = sourceRef(cite);
    if (name === undefined) continue;
    const copies = sheet.exhibits.referring(name).filter(({ event }) => event.type !== 'refusal');
    const source = copies.find(isObserved) ?? copies[0];
    if (!source) {
      sheet.find('untraceable', `${nameOf(cite)} is not in the ledger`);
      undecided ||= cite.event !== undefined;
      continue;
    }
    sources.push(source);
    const texts = [cite.quote?.trim() ? cite.quote : undefined, wanted];
    const [quoted, contained] = texts.map((text) =>
      text === undefined ? undefined : readOf(sheet, cite, source, text),
    );
    const reads = [quoted, contained].filter((_, at) => texts[at] !== undefined);
    unread ||= reads.includes(undefined);
    if (quoted?.event.outcome === 'mismatch') {
      sheet.find(
        'unsupported_citation',
        `"${show(cite.quote!)}" is not in ${nameOf(cite)}`,
        [source, quoted],
        'always',
      );
    }
    if (contained?.event.outcome === 'mismatch') lacking.push(contained);

    const holds = reads.every((read) => read?.event.outcome === 'match') && (!rule?.contains || wanted !== undefined);
    const { type } = source.event;
    undecided ||= type === 'packet' && texts[0] !== undefined && quoted?.event.outcome !== 'match';
    if (!isObserved(source) || type === 'exploration') sheet.show('citation', [source]);
    else if (holds && !(rule?.contains && ECHOES.includes(type))) holding.push(source);
    if (rule && type === 'exploration')
      sheet.find('untraceable', `${nameOf(cite)} is exploratory, which is no evidence: cite a packet`, [source]);
  }

  const admitted = !rule?.packet || (gradePackets(sheet, rule.packet, sources) && !undecided);
  if (admitted) sheet.supply('citation', holding);
  else sheet.show('citation', holding);

  if (cites.length > 0 && lacking.length === cites.length) {
    sheet.find('unsupported_citation', `no cited source has "${show(wanted!)}"`, lacking, 'always');
  }
  if (rule && cites.length > 0 && cites.every((cite) => cite.url !== undefined)) {
    sheet.find(
      'untraceable',
      'the citation is only a URL, which is never fetched: upload the page as an artifact and cite that',
    );
  }
  return unread;
}
