import { canonical } from '@readback/proof';
import type { ActionRule, Control } from '../controls/control';
import { pick } from '../controls/paths';
import type { Scope } from '../controls/template';

/** What calls are judged against. Claims that ask the same question share the judging. */
export interface Question {
  control: Control;
  rule: ActionRule;
  scope: Scope;
  /** Set if it is asked of other calls than those that may match: all on the entity, or those without arguments. */
  of?: 'entity' | 'opaque';
}

const rootsRead = new WeakMap<Control, Set<string>>();

/** The variables that judging a call can read. */
function rootsOf(control: Control, { slots, assert, result }: ActionRule): Set<string> {
  const checks = control.checks.filter(({ needsResult }) => needsResult);
  const templates = [slots, result?.slots, control.acknowledgement?.id.slots, ...checks.map((check) => check.slots)];
  const expressions = [assert, result?.assert, ...checks.map((check) => check.assert)];
  return new Set([
    ...templates.flatMap((list) => list ?? []).map(({ root }) => root),
    ...expressions.flatMap((test) => test?.reads ?? []).map(([root]) => root!),
  ]);
}

/** Equal for questions that every call answers alike. */
export function keyOf({ control, rule, scope, of }: Question, callId: string | undefined): string {
  let roots = rootsRead.get(control);
  if (!roots) rootsRead.set(control, (roots = rootsOf(control, rule)));
  const [entity, selected] = [roots.has('entity') && scope.entity, roots.has('selected') && scope.selected];
  return (
    JSON.stringify([control.id, control.version, of, callId, entity, selected]) +
    (scope.params && roots.has('params') ? canonical(scope.params) : '')
  );
}

/** For `once`: which calls on the entity succeeded, whatever their other arguments. */
export function ofEntity({ control, rule, scope }: Question): Question {
  // Without an argument that names the entity, only a matching call is known to be on it.
  if (!rule.arguments.some((argument) => argument.ofEntity)) return { control, rule, scope };
  const told = new Set(rule.arguments.map(({ tells }) => tells?.slot.name));
  const slots = [
    ...(rule.result?.slots ?? []),
    ...rule.arguments.flatMap((argument) => (argument.ofEntity ? argument.value.slots : [])),
  ];
  const paths = slots.filter(({ root, name }) => root === 'params' && !told.has(name)).map(({ path }) => path);
  const params =
    scope.params && !rule.result?.assert?.guarded ? (pick(scope.params, paths) as Scope['params']) : scope.params;
  return { control, rule, scope: { entity: scope.entity, selected: scope.selected, params }, of: 'entity' };
}

/** Asks of the calls whose arguments were not recorded as though they matched, since they may have. */
export const ofOpaque = ({ control, rule }: Question): Question => ({
  control,
  rule: { ...rule, arguments: [], assert: undefined, slots: [], once: false },
  scope: {},
  of: 'opaque',
});
