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

/** Makes a node the first argument of a call to a function of ours. */
export function wrap(node: Expr, name: string, amount = 0): void {
  const call = parse(`f(0, ${amount})`).expr.exprKind;
  if (call.case !== 'callExpr') return;
  call.value.function = name;
  call.value.args[0] = { ...node };
  node.exprKind = call;
}
