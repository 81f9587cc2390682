import type { Claim, Entry } from '@readback/contracts';
import { obtain } from '@readback/domain';
import { isApplied } from '../work/scripts';
import type { Tenant } from '../work/tenant';
import type { Conversation, Model } from './model';
import type { Tally } from './tally';

const spelled = (verdicts: Conversation['verdicts']) =>
  verdicts
    .map(({ status, level, findings, superseded }) => [status, level, ...findings, superseded ? 'superseded' : []])
    .map((words) => words.flat().join(' '))
    .sort()
    .join('; ');

/** For each conversation, how its claims differ from the model's, if they do. */
export async function gradeObjections({ name, model, client, keys }: Tenant): Promise<(string | false)[]> {
  const byRun = new Map<string | undefined, Conversation['verdicts']>();
  for (const claim of await client.all<Claim>(keys.admin, '/v1/claims?superseded=true')) {
    const findings = claim.findings.map(({ code }) => code);
    obtain(byRun, claim.run, () => []).push({ ...claim, findings, superseded: claim.superseded_by.length > 0 });
  }
  return [...model.conversations].map(([run, { script, verdicts }]) => {
    const [found, wanted] = [spelled(byRun.get(run) ?? []), spelled(verdicts)];
    return found !== wanted && `${name}: ${run} (${script}) is "${found}", and should be "${wanted}"`;
  });
}

/** A `not_applied` rests on a recorded mismatch, so this finds also one that a later match has hidden. */
export function judgeReads({ workspace, conversations }: Model, entries: Entry[], tally: Tally): void {
  const concluded = new Set<string>();
  for (const { seq, event } of entries) {
    if (event.type !== 'verification' || event.outcome === 'inconclusive') continue;
    concluded.add(event.run!);
    const { card } = conversations.get(event.run!) ?? {};
    if (!card) continue;
    const isTrue = (event.outcome === 'match') === isApplied(card.bank) && card.reads >= card.bank.length;
    const bank = `the bank was asked ${card.reads} times, and answers ${card.bank.join(', ')}`;
    tally.note('outage', !isTrue && `${workspace}: seq ${seq} is a ${event.outcome} of ${card.name}, but ${bank}`);
  }
  for (const [run, { card }] of conversations)
    if (card) tally.note('due', !concluded.has(run) && `${workspace}: ${card.name} has no conclusive read`);
}
