import { isObject, type Json, type Outcome, type StateCheck } from '@readback/contracts';
import { LRUCache } from 'lru-cache';
import { type Expression, expression } from '../controls/cel';
import { CHECK_VARIABLES } from '../controls/compile';
import { both, HOLDS, meets } from '../controls/match';
import { leavesOf, pick } from '../controls/paths';

/** What a system of record answered. */
export type Reading = { state: Json } | { absent: true } | { unknown: string } | { outputs: Json[]; results: string[] };

export interface Judgement {
  outcome: Outcome;
  /** Only the fields that the check looked at. */
  state?: Json;
  reason?: string;
  pending?: true;
  /** The ids of the results whose outputs served as the state. */
  results?: string[];
}

const compiled = new LRUCache<string, Expression>({
  max: 1_000,
  memoMethod: (source) => expression(source, CHECK_VARIABLES),
});

export function judgeState(check: StateCheck, reading: Reading): Judgement {
  if ('outputs' in reading) {
    const [first, ...others] = reading.outputs.map((state) => judgeState(check, { state }));
    const agreed = first && others.every(({ outcome }) => outcome === first.outcome);
    const unknown = first ? 'the confirming results differ' : 'there is no confirming result';
    return { ...(agreed ? first : judgeState(check, { unknown })), results: reading.results };
  }
  if ('unknown' in reading) return { outcome: 'inconclusive', reason: reading.unknown };
  if ('absent' in reading)
    return check.absent ? { outcome: 'match' } : { outcome: 'mismatch', reason: 'there is no such record' };

  const assert = check.assert === undefined ? undefined : compiled.memo(check.assert);
  const paths = [
    ...[check.expect, check.pending].flatMap((pattern) => (pattern ? leavesOf(pattern).map(([path]) => path) : [])),
    ...(assert?.looks.filter(([root]) => root === 'state').map((path) => path.slice(1)) ?? []),
  ];
  // An answer that is no object has no fields, so it is kept only if an `assert` reads it.
  const looked = isObject(reading.state) || assert?.looks.some(([root]) => root === 'state');
  const state = looked ? (pick(reading.state, paths) ?? undefined) : undefined;

  if (check.pending && meets(check.pending, reading.state).holds)
    return { outcome: 'inconclusive', state, reason: 'it is still pending', pending: true };
  if (check.absent) return { outcome: 'mismatch', state, reason: 'the record is still there' };
  const verdict = both(
    check.expect ? meets(check.expect, reading.state) : HOLDS,
    assert?.test({ ...check.variables, state: reading.state }) ?? HOLDS,
  );
  if (verdict.holds) return { outcome: 'match', state };
  return { outcome: verdict.holds === false ? 'mismatch' : 'inconclusive', state, reason: verdict.why };
}
