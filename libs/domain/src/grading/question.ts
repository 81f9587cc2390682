import { canonical } from '@readback/proof';
import type { ActionRule, Control } from '../controls/control';
import { type Path, pick } from '../controls/paths';
import type { Scope } from '../controls/template';

/** What calls are judged against. Claims that ask the same question share the judging. */
export interface Question {
  control: Control;
  rule: ActionRule;
  scope: Scope;
  /** Set if it is asked of other calls than those that may match: all on the entity, or those without arguments. */
  of?: 'entity' | 'opaque';
  /** What judging may cost, in calls compared, where no index narrows them. */
  allowance?: number;
}

/** What the judging of a call reads of a claim. */
interface Dependence {
  entity: boolean;
  selected: boolean;
  params: Path[];
  /** Calls are indexed by all of it, so that claims which differ in it are compared with different calls. */
  indexed: boolean;
  /** Calls are indexed by the entity. */
  byEntity: boolean;
}

const dependences = new WeakMap<Control, Dependence>();

export function dependenceOf(control: Control): Dependence {
  const known = dependences.get(control);
  if (known) return known;
  const { slots, assert, result, ties, arguments: named } = control.action!;
  const { acknowledgement: ack } = control;
  const checks = control.checks.filter(({ needsResult }) => needsResult);
  const templates = [slots, result?.slots, ack?.needsResult ? ack.id.slots : [], ...checks.map((check) => check.slots)];
  const expressions = [assert, result?.assert, ...checks.map((check) => check.assert)];
  const reads = [
    ...templates.flatMap((list) => list ?? []).map(({ root, path }) => [root, ...path]),
    ...expressions.flatMap((test) => test?.reads ?? []),
  ].filter(([root]) => root === 'entity' || root === 'selected' || root === 'params');

  const nameOf = ([root, ...path]: Path) => (root === 'params' ? JSON.stringify(path) : 'entity');
  const tied = [...named.flatMap(({ value }) => value.slots), ...ties.map(({ slot }) => slot)];
  const keys = new Set(tied.map(({ root, path }) => nameOf([root, ...path])));
  const dependence = {
    entity: reads.some(([root]) => root === 'entity'),
    selected: reads.some(([root]) => root === 'selected'),
    params: reads.filter(([root]) => root === 'params').map((path) => path.slice(1)),
    indexed: reads.every((path) => keys.has(nameOf(path))),
    byEntity: keys.has('entity'),
  };
  dependences.set(control, dependence);
  return dependence;
}

/** Equal for questions that every call answers alike. */
export function keyOf({ control, scope, of, allowance }: Question, callId: string | undefined): string {
  const { entity, selected, params } = dependenceOf(control);
  const key = [control.id, control.version, of, callId, entity && scope.entity, selected && scope.selected, allowance];
  const read = scope.params && params.length > 0 ? canonical(pick(scope.params, params)) : '';
  return JSON.stringify(key) + read;
}

/** For `once`: which calls on the entity succeeded, whatever their other arguments. */
export function ofEntity(question: Question): Question {
  const { control, rule, scope } = question;
  // Without an argument that names the entity, only a matching call is known to be on it.
  if (!rule.arguments.some((argument) => argument.ofEntity)) return question;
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
  rule: { ...rule, arguments: [], assert: undefined, ties: [], slots: [], once: false },
  scope: {},
  of: 'opaque',
});
