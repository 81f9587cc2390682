import { obtain } from '@readback/domain';
import Table from 'cli-table3';
import { KINDS } from './inject/fault';
import { type Rule, RULES } from './judge/tally';
import type { Injected } from './rounds';
import type { Outcome } from './run';

const SHOWN_OBJECTIONS = 5;
const SHOWN_LENGTH = 3_000;

function table(head: string[], rows: (string | number)[][]): string {
  const drawn = new Table({ head, style: { head: [], border: [], compact: true } });
  drawn.push(...rows);
  return drawn.toString();
}

/** The faults by target and kind, the counts judged, and the first objections under each rule. */
export function summaryOf({ injected, tally, setbacks }: Outcome): string {
  const byTarget = new Map<string, Injected[]>();
  for (const fault of injected) obtain(byTarget, fault.target, () => []).push(fault);
  const faults = [...[...byTarget].sort(([a], [b]) => a.localeCompare(b)), ['All', injected] as const].map(
    ([target, own]) => [
      target,
      ...KINDS.map((kind) => own.filter((fault) => fault.kind === kind).length || ''),
      `${(Math.max(0, ...own.map(({ recoveryMs }) => recoveryMs)) / 1000).toFixed(1)} s`,
    ],
  );
  const rules = (Object.keys(RULES) as Rule[]).map((rule) => ({
    rule,
    objections: tally.objections.filter((objection) => objection.rule === rule),
  }));
  return [
    table(['Target', ...KINDS, 'Longest recovery'], faults),
    table(
      ['Rule', 'Judged', 'Objections'],
      rules.map(({ rule, objections }) => [RULES[rule], tally.judged.get(rule) ?? 0, objections.length]),
    ),
    ...rules.flatMap(({ rule, objections }) =>
      objections.slice(0, SHOWN_OBJECTIONS).map(({ message }) => `${rule}: ${message.slice(0, SHOWN_LENGTH)}`),
    ),
    `${injected.length} faults, ${setbacks} requests failed or only queued, ${tally.objections.length} objections`,
  ].join('\n');
}
