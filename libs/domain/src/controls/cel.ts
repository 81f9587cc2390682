import { celEnv, celFunc, type CelInput, CelScalar, isCelError, parse, plan } from '@bufbuild/cel';
import { isObject, type Json, LIMITS, messageOf } from '@readback/contracts';
import { meter, METERS, withinBudget } from './cel-cost';
import { equalitiesOf, type Expr, type Look, looksOf, nodesOf, readsOf, wrap } from './cel-tree';
import { HOLDS, show, type Verdict } from './match';
import type { Path } from './paths';

const { DYN, INT } = CelScalar;
const DIGITS = celFunc('@digits', [DYN, INT], DYN, (value) => (typeof value === 'number' ? String(value) : value));
const ENV = celEnv({ funcs: [...METERS, DIGITS] });
const TYPE_NAMES = ['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint'];
const ARITHMETIC = ['_+_', '_-_', '_*_', '_/_', '_%_'];

export type Variables = Record<string, Json | undefined>;

export interface Expression {
  source: string;
  /** The paths that it reads, each starting with a variable's name. */
  reads: Path[];
  looks: Look[];
  /** The pairs of paths that must be equal for it to be true. */
  equalities: Path[][];
  /** Whether it tests for fields, and so may do without some that it reads. */
  guarded: boolean;
  /** An error, a value that is no boolean and running out of steps are all neither true nor false. */
  test(variables: Variables): Verdict;
  /** Its value if that is a string or a number. */
  text(variables: Variables): string | undefined;
}

export class ExpressionError extends Error {}

// Maps, because the library mistakes plain objects with a `constructor` or `$typeName` member for something else.
// Sorted, because an event is the same whatever the order of its members.
const toCel = (value: Json): CelInput =>
  Array.isArray(value)
    ? value.map(toCel)
    : isObject(value)
      ? new Map(
          Object.keys(value)
            .sort()
            .map((key) => [key, toCel(value[key]!)]),
        )
      : value === 0
        ? 0
        : value;

const isInteger = ({ exprKind }: Expr) =>
  exprKind.case === 'constExpr' && exprKind.value.constantKind.case === 'int64Value';
const isField = ({ exprKind }: Expr) =>
  exprKind.case === 'selectExpr' || (exprKind.case === 'callExpr' && exprKind.value.function === '_[_]');

function lint(nodes: Expr[], reads: Path[], variables: readonly string[]): void {
  const unknown = reads.find(([root]) => !variables.includes(root!));
  if (unknown) throw new ExpressionError(`unknown variable ${unknown[0]}: use ${variables.join(', ')}`);
  for (const { exprKind: kind } of nodes) {
    if (kind.case !== 'callExpr') continue;
    const { function: name, args } = kind.value;
    if (/^[a-z]/i.test(name) && !ENV.funcs.find(name)) throw new ExpressionError(`unknown function ${name}`);
    if (ARITHMETIC.includes(name) && args.some(isInteger) && args.some(isField)) {
      throw new ExpressionError('JSON numbers are doubles in CEL: write 1.0 for 1, or convert the field with int()');
    }
  }
}

/** An entity that was sent as an integer is its digits, so a number that is compared with it is too. */
function spellBesideEntity(nodes: Expr[]): void {
  const isEntity = ({ exprKind }: Expr) => exprKind.case === 'identExpr' && exprKind.value.name === 'entity';
  for (const { exprKind: kind } of nodes) {
    const operands = kind.case === 'callExpr' && ['_==_', '_!=_'].includes(kind.value.function) ? kind.value.args : [];
    if (operands.some(isEntity)) for (const operand of operands) wrap(operand, '@digits');
  }
}

function parseTree(source: string): Expr {
  try {
    return parse(source).expr;
  } catch (cause) {
    throw new ExpressionError(`not valid CEL: ${messageOf(cause)}`, { cause });
  }
}

/** Compiles CEL over the named variables. Throws an ExpressionError that says what is wrong. */
export function expression(source: string, variables: readonly string[]): Expression {
  const tree = parseTree(source);
  const nodes = nodesOf(tree);
  const reads = readsOf(tree).filter(([root]) => !TYPE_NAMES.includes(root!));
  lint(nodes, reads, variables);
  const guarded = nodes.some(({ exprKind: kind }) =>
    kind.case === 'selectExpr' ? kind.value.testOnly : kind.case === 'callExpr' && kind.value.function === '@in',
  );
  const [looks, equalities] = [looksOf(tree), equalitiesOf(tree)];
  spellBesideEntity(nodes);
  meter(tree);
  const program = plan(ENV, tree);
  const roots = [...new Set(reads.map(([root]) => root!))];

  const evaluate = (values: Variables) => {
    const bindings: Record<string, CelInput> = {};
    for (const root of roots) if (values[root] !== undefined) bindings[root] = toCel(values[root]);
    return withinBudget(() => program(bindings));
  };
  return {
    source,
    reads,
    looks,
    equalities,
    guarded,
    test(values) {
      const value = evaluate(values);
      if (typeof value === 'boolean') return value ? HOLDS : { holds: false, why: `${show(source)} is false` };
      const cause =
        value === undefined
          ? `it takes more than ${LIMITS.celSteps} steps`
          : isCelError(value)
            ? show(value.message)
            : 'it is no boolean';
      return { holds: undefined, why: `${show(source)} could not be evaluated: ${cause}` };
    },
    text(values) {
      const value = evaluate(values);
      return typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint'
        ? String(value)
        : undefined;
    },
  };
}
