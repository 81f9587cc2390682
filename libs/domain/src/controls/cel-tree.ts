import { parse } from '@bufbuild/cel';
import type { Expr } from '@bufbuild/cel-spec/cel/expr/syntax_pb.js';

export type { Expr };

function childrenOf({ exprKind: kind }: Expr): Expr[] {
  const present = (...nodes: (Expr | undefined)[]) => nodes.filter((node) => node !== undefined);
  switch (kind.case) {
    case 'selectExpr':
      return present(kind.value.operand);
    case 'callExpr':
      return present(kind.value.target, ...kind.value.args);
    case 'listExpr':
      return kind.value.elements;
    case 'structExpr':
      return kind.value.entries.flatMap(({ keyKind, value }) =>
        present(keyKind.case === 'mapKey' ? keyKind.value : undefined, value),
      );
    case 'comprehensionExpr': {
      const { iterRange, accuInit, loopCondition, loopStep, result } = kind.value;
      return present(iterRange, accuInit, loopCondition, loopStep, result);
    }
    default:
      return [];
  }
}

export const nodesOf = (node: Expr): Expr[] => [node, ...childrenOf(node).flatMap(nodesOf)];

/** `a.b['c']` as its names, if the node is nothing more than that. */
function chainOf({ exprKind: kind }: Expr): string[] | undefined {
  if (kind.case === 'identExpr') return [kind.value.name];
  const extend = (operand: Expr | undefined, field: string) => operand && chainOf(operand)?.concat(field);
  if (kind.case === 'selectExpr') return extend(kind.value.operand, kind.value.field);
  if (kind.case !== 'callExpr' || kind.value.function !== '_[_]') return undefined;
  const index = kind.value.args[1]?.exprKind;
  if (index?.case !== 'constExpr' || index.value.constantKind.case !== 'stringValue') return undefined;
  return extend(kind.value.args[0], index.value.constantKind.value);
}

/** The paths that an expression reads, each starting with a variable that it does not bind itself. */
export function readsOf(node: Expr, bound: readonly string[] = []): string[][] {
  const chain = chainOf(node);
  if (chain) return bound.includes(chain[0]!) ? [] : [chain];
  const loop = node.exprKind.case === 'comprehensionExpr' ? node.exprKind.value : undefined;
  return childrenOf(node).flatMap((child) =>
    readsOf(child, loop && child !== loop.iterRange ? [...bound, loop.iterVar, loop.accuVar] : bound),
  );
}

/** The pairs of paths that must be equal for an expression to be true. */
export function equalitiesOf({ exprKind: kind }: Expr): string[][][] {
  if (kind.case !== 'callExpr') return [];
  if (kind.value.function === '_&&_') return kind.value.args.flatMap(equalitiesOf);
  const tests = ({ exprKind }: Expr) => exprKind.case === 'selectExpr' && exprKind.value.testOnly;
  const sides = kind.value.args.map((side) => (tests(side) ? undefined : chainOf(side)));
  return kind.value.function === '_==_' && sides.every((side) => side !== undefined) ? [sides] : [];
}

/** Stands in a look for each item or member. */
export const EACH = Symbol('each');
/** Ends a look at a value of which it matters only that it is there. */
export const PRESENCE = Symbol('presence');
/** The way to something that an expression looks at: finer than a path, as it goes on into lists and loops. */
export type Look = readonly (string | typeof EACH | typeof PRESENCE)[];

/** What an expression looks at, each starting with a variable. `items` says what the variables of loops stand for. */
export function looksOf(node: Expr, items = new Map<string, Look | undefined>()): Look[] {
  const looks: Look[] = [];
  const add = (way: Look | undefined, ...ending: Look) => void (way && looks.push([...way, ...ending]));
  // Gives the way to the node's value if that is a part of a variable, and otherwise notes what the node looks at.
  const follow = (at: Expr): Look | undefined => {
    const { exprKind: kind } = at;
    if (kind.case === 'identExpr') return items.has(kind.value.name) ? items.get(kind.value.name) : [kind.value.name];
    if (kind.case === 'selectExpr') {
      const way = follow(kind.value.operand!)?.concat(kind.value.field);
      return kind.value.testOnly ? add(way, EACH, PRESENCE) : way;
    }
    const children = childrenOf(at);
    if (kind.case === 'comprehensionExpr') {
      const range = follow(children[0]!);
      add(range, EACH, PRESENCE);
      const inner = new Map(items).set(kind.value.iterVar, range?.concat(EACH)).set(kind.value.accuVar, undefined);
      for (const child of children.slice(1)) looks.push(...looksOf(child, inner));
      return undefined;
    }
    const name = kind.case === 'callExpr' && kind.value.function;
    if (name === 'size') return add(follow(children[0]!), EACH, PRESENCE);
    if (name !== '_[_]') return void children.forEach((child) => add(follow(child)));
    const index = children[1]!.exprKind;
    const constant = index.case === 'constExpr' ? index.value.constantKind.value : add(follow(children[1]!));
    return follow(children[0]!)?.concat(
      typeof constant === 'string' || typeof constant === 'bigint' ? `${constant}` : EACH,
    );
  };
  add(follow(node));
  return looks;
}

/** Makes a node the first argument of a call to a function of ours. */
export function wrap(node: Expr, name: string, amount = 0): void {
  const call = parse(`f(0, ${amount})`).expr.exprKind;
  if (call.case !== 'callExpr') return;
  call.value.function = name;
  call.value.args[0] = { ...node };
  node.exprKind = call;
}
