import { type EventOf, isObject, type Json } from '@readback/contracts';
import type { ActionRule, ArgumentRule } from './control';
import { both, describeAll, type Difference, differences, HOLDS, meets, type Verdict } from './match';
import { valueAt, withValue } from './paths';
import { asText, type Scope, slotValue } from './template';

/**
 * How an action of the right name stands to a claim. `on_entity` has the entity right while the rest cannot be judged;
 * of an `undecided` one not even that is known.
 */
export type Fit = { kind: 'match' } | { kind: (typeof MISFITS)[number]; why: string };
export const MISFITS = ['other_entity', 'wrong_arguments', 'on_entity', 'undecided'] as const;

const MATCH: Fit = { kind: 'match' };
export const OPAQUE = 'its arguments were not recorded as an object';
const INCOMPLETE = 'the claim does not say enough';

/** Undefined if a template has no value. */
function departures(
  rules: ArgumentRule[],
  ofEntity: boolean,
  args: Json | undefined,
  scope: Scope,
): Difference[] | undefined {
  let found: Difference[] = [];
  for (const rule of rules) {
    if (rule.ofEntity !== ofEntity) continue;
    const expected = rule.value.fill(scope);
    if (expected === undefined) return undefined;
    if (valueAt(args, rule.path) === expected) continue;
    const parent = rule.path.slice(0, -1);
    found = found.concat(differences({ [rule.path.at(-1)!]: expected }, valueAt(args, parent), parent));
  }
  return found;
}

export function fitOf(rule: ActionRule, { arguments: args }: EventOf<'action'>, scope: Scope): Fit {
  if (rule.arguments.length > 0 && !isObject(args)) return { kind: 'undecided', why: OPAQUE };
  const ofEntity = departures(rule.arguments, true, args, scope);
  if (!ofEntity) return { kind: 'undecided', why: INCOMPLETE };
  if (ofEntity.length > 0) return { kind: 'other_entity', why: describeAll(ofEntity) };

  const others = departures(rule.arguments, false, args, scope);
  if (!others || rule.slots.some((slot) => slotValue(slot, scope) === undefined))
    return { kind: 'on_entity', why: INCOMPLETE };
  if (others.length > 0) return { kind: 'wrong_arguments', why: describeAll(others) };
  const verdict = rule.assert?.test({ arguments: args, entity: scope.entity, params: scope.params ?? {} }) ?? HOLDS;
  if (verdict.holds) return MATCH;
  return { kind: verdict.holds === false ? 'wrong_arguments' : 'on_entity', why: verdict.why };
}

/** True of a confirming result, false of a failing one. */
export function confirms({ result: rule }: ActionRule, { ok, output }: EventOf<'result'>, scope: Scope): Verdict {
  if (ok === false) return { holds: false, why: 'ok is false' };
  if (!rule) return ok ? HOLDS : { holds: undefined, why: 'it does not say ok' };
  const pattern = rule.expect?.fill(scope);
  if (rule.expect && !pattern) return { holds: undefined, why: INCOMPLETE };
  return both(
    pattern ? meets(pattern, output) : HOLDS,
    rule.assert?.test({ output, result: output, entity: scope.entity, params: scope.params ?? {} }) ?? HOLDS,
  );
}

/** The entity and params that a call's arguments tell, over those of `scope`. */
export function toldBy(rule: ActionRule, { arguments: args }: EventOf<'action'>, scope: Scope = {}): Scope {
  let { entity, selected, params } = scope;
  for (const { path, tells } of rule.arguments) {
    let value = valueAt(args, path);
    if (!tells || value === undefined || value === null) continue;
    const { prefix, slot, suffix } = tells;
    if (prefix || suffix) {
      if (typeof value !== 'string' || !value.startsWith(prefix) || !value.endsWith(suffix)) continue;
      value = value.slice(prefix.length, value.length - suffix.length);
    }
    if (slot.root === 'params') params = withValue(params ?? {}, slot.path, value);
    else entity = selected = asText(value);
  }
  return { entity, selected, params };
}
