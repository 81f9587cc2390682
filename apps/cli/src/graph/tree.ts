import type { Graph, GraphNode } from '@readback/sdk';
import { clipped } from '../output/table';

/** Deeper levels are numbered instead of indented, or a chain's tree would grow with the square of its length. */
const MAX_INDENTED = 16;

function describe({ id, kind, type, label, status, level, authority, withheld }: GraphNode): string {
  const standing = status ? `${status}, ${level}` : authority;
  return `${type ?? kind}${standing ? ` [${standing}]` : ''} ${withheld ? '(withheld)' : clipped(label)}  ${id}`;
}

/** A line for the root and for each of a node's neighbours. A node is spelt out once, where it is nearest to the root. */
export function treeOf({ root, direction, nodes, edges }: Graph): string[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const branches = new Map(nodes.map(({ id }) => [id, new Map<string, string[]>()]));
  const parents = new Map<string, string | undefined>([[root, undefined]]);
  for (const { from, to, relation } of edges) {
    const [near, far] = direction === 'sources' ? [from, to] : [to, from];
    const own = branches.get(near)!;
    own.set(far, [...(own.get(far) ?? []), relation]);
    if (!parents.has(far)) parents.set(far, near);
  }

  const below = (parent: string, indent: string) =>
    [...branches.get(parent)!]
      .reverse()
      .map(([id, relations], at) => ({ id, parent, relations, indent, last: at === 0 }));
  const lines = [describe(byId.get(root)!)];
  for (const stack = below(root, ''); stack.length > 0;) {
    const { id, parent, relations, indent, last } = stack.pop()!;
    const node = byId.get(id)!;
    const { depth } = byId.get(parent)!;
    const isHome = parents.get(id) === parent;
    const named = relations.filter((relation) => relation !== node.type);
    const branch = depth >= MAX_INDENTED ? `(${depth + 1}) ` : last ? '└─ ' : '├─ ';
    const text = isHome ? describe(node) : `${node.type ?? node.kind} (shown elsewhere)  ${id}`;
    lines.push(`${indent}${branch}${named.length > 0 ? `${named.join(', ')}: ` : ''}${text}`);
    if (isHome) stack.push(...below(id, depth >= MAX_INDENTED ? indent : indent + (last ? '   ' : '│  ')));
  }
  return lines;
}
