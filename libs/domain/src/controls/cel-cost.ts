import { celFunc, CelScalar, type CelValue, isCelList, isCelMap } from '@bufbuild/cel';
import { LIMITS } from '@readback/contracts';
import { type Expr, nodesOf, wrap } from './cel-tree';

const CHARACTERS_PER_STEP = 16;
const MATCHED_CHARACTERS_PER_STEP = 2;
/** These cost the same whatever their operands hold. */
const FLAT = new Set(['_[_]', '_&&_', '_||_', '_?_:_', '!_', '@not_strictly_false', 'type']);

// Evaluation is synchronous, so one budget serves every expression.
let budget = 0;
const SPENT = new Error('out of steps');

function spend(steps: number): void {
  budget -= steps;
  if (budget < 0) throw SPENT;
}

function weigh(value: CelValue, charactersPerStep: number): void {
  spend(typeof value === 'string' || value instanceof Uint8Array ? 1 + value.length / charactersPerStep : 1);
  if (isCelList(value)) for (const item of value) weigh(item, charactersPerStep);
  else if (isCelMap(value)) for (const member of value.values()) weigh(member, charactersPerStep);
}

const { DYN, INT } = CelScalar;
const charging = (name: string, charge: (value: CelValue, amount: number) => void) =>
  celFunc(name, [DYN, INT], DYN, (value, amount) => {
    charge(value, Number(amount));
    return value;
  });

export const METERS = [
  charging('@loop', (range, nodes) => spend(isCelList(range) || isCelMap(range) ? range.size * nodes : 1)),
  charging('@weigh', weigh),
  charging('@length', (value) => spend(typeof value === 'string' ? value.length / CHARACTERS_PER_STEP : 1)),
];

const isAccumulator = ({ exprKind }: Expr) => exprKind.case === 'identExpr' && exprKind.value.name.startsWith('@');

/** Rewrites an expression to pay for each loop before it starts, and for the size of each operand. Time is never counted. */
export function meter(root: Expr): void {
  const wrappings = nodesOf(root).flatMap(({ exprKind: kind }): Parameters<typeof wrap>[] => {
    if (kind.case === 'comprehensionExpr')
      return [[kind.value.iterRange!, '@loop', nodesOf(kind.value.loopStep!).length]];
    if (kind.case !== 'callExpr' || FLAT.has(kind.value.function)) return [];
    const { function: name, target, args } = kind.value;
    const rate = name === 'matches' ? MATCHED_CHARACTERS_PER_STEP : CHARACTERS_PER_STEP;
    const operands = (target ? [target, ...args] : args).filter((operand) => !isAccumulator(operand));
    return operands.map((operand) => [operand, name === 'size' ? '@length' : '@weigh', rate]);
  });
  for (const wrapping of wrappings) wrap(...wrapping);
}

/** Runs a metered expression. Undefined if it ran out of steps, even where CEL's logic absorbed that error. */
export function withinBudget<T>(evaluate: () => T): T | undefined {
  budget = LIMITS.celSteps;
  const value = evaluate();
  return budget < 0 ? undefined : value;
}
