import { fitsIn, type JsonObject, type StateCheck } from '@readback/contracts';
import { canonical } from '@readback/proof';
import type { CheckRule } from './control';
import { pick } from './paths';
import { asText, type Scope, slotValue } from './template';

/** Leaves room, in a verification event, for the state that was read. */
const MAX_CHECK_BYTES = 256 * 1024;

/** A check with its templates filled in. Two that ask the same have the same `key`. */
export interface Asked {
  check: StateCheck;
  key: string;
}

/** Undefined if a template has no usable value. */
export function ask(rule: CheckRule, scope: Scope): Asked | undefined {
  const entity = asText(rule.entity.fill(scope));
  const expect = rule.expect?.fill(scope);
  const pending = rule.pending?.fill(scope);
  if (entity === undefined || (rule.expect && !expect) || (rule.pending && !pending)) return undefined;
  if (rule.slots.some((slot) => slotValue(slot, scope) === undefined)) return undefined;

  const { capability, assert, absent } = rule.definition;
  const check: StateCheck = { capability, entity, expect, assert, absent: absent || undefined, pending };
  const reads = rule.assert?.reads.filter(([root]) => root !== 'state');
  if (reads?.length) {
    const all = { entity: scope.entity ?? null, params: scope.params ?? {}, result: scope.result ?? null };
    check.variables = pick(all, reads) as JsonObject;
  }
  const key = canonical(check);
  // Read back from the key, so that the check is the same however the events spelled their members' order.
  return fitsIn(key, MAX_CHECK_BYTES) ? { check: JSON.parse(key) as StateCheck, key } : undefined;
}
