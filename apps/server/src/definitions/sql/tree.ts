import type { Node } from 'libpg-query';

type Kind<N = Node> = N extends unknown ? keyof N : never;
type Body<K extends Kind> = Extract<Node, Record<K, unknown>>[K];

/** The body of a node, if it is of this kind. */
export const asNode = <K extends Kind>(kind: K, node: Node | undefined): Body<K> | undefined =>
  (node as Partial<Record<K, Body<K>>> | undefined)?.[kind];

/** Calls `visit` on every member of a tree, from the top. It goes no deeper where `visit` returns false. */
export function walk(tree: unknown, visit: (key: string, value: unknown) => boolean | void): void {
  if (typeof tree !== 'object' || tree === null) return;
  for (const [key, value] of Object.entries(tree)) if (visit(key, value) !== false) walk(value, visit);
}

/** Every node of one kind, at any depth. */
export function nodesOf<K extends Kind>(kind: K, tree: unknown): Body<K>[] {
  const found: Body<K>[] = [];
  walk(tree, (key, value) => void (key === kind && found.push(value as Body<K>)));
  return found;
}

/** The identifiers in a dotted name. A `*` or a subscript is none. */
export const namesOf = (nodes: Node[] = []): string[] => nodes.flatMap((node) => asNode('String', node)?.sval ?? []);

/** A function's or operator's name, with its schema unless that is PostgreSQL's own. */
export const qualified = (nodes: Node[] | undefined): string =>
  namesOf(nodes)
    .filter((name, at, all) => !(at === 0 && all.length === 2 && name === 'pg_catalog'))
    .join('.');
