import type { Graph, Relation } from '@readback/contracts';

export type Direction = Graph['direction'];

/** An edge between two refs. */
export interface Edge {
  dependent: string;
  source: string;
  relation: Relation;
}

/** The edges that leave some nodes in one direction. */
export interface Leaving<E extends Edge> {
  edges: E[];
  /** There are more than were asked for, and `edges` is only some of them. */
  cut: boolean;
}

export interface Terrain<E extends Edge> {
  /** May stop once it has more than `most`. */
  leaving(nodes: string[], most: number): Promise<Leaving<E>>;
  /** These nodes, and up to `most` that probably lie beyond them. It saves round trips, and a wrong guess changes no answer. */
  beyond(nodes: string[], most: number): Promise<string[]>;
}

export interface Bounds {
  depth: number;
  nodes: number;
  edges: number;
  /** How many levels may need a read of their own, which those that were looked ahead to do not. */
  reads: number;
}

export interface Walked<E extends Edge> {
  /** Each node's distance from the root, in the order of discovery. */
  depths: Map<string, number>;
  edges: E[];
  truncated: boolean;
}

/** A walk that is this deep is probably on a chain, and looks ahead by a multiple of the nodes that it has. */
const LOOK_AHEAD = { fromDepth: 4, factor: 4 };

const endsOf = (direction: Direction) =>
  direction === 'sources' ? (['dependent', 'source'] as const) : (['source', 'dependent'] as const);

/** Breadth first from `root`, visiting each node once. */
export async function walk<E extends Edge>(
  terrain: Terrain<E>,
  root: string,
  direction: Direction,
  bounds: Bounds,
): Promise<Walked<E>> {
  const [near, far] = endsOf(direction);
  const walked: Walked<E> = { depths: new Map([[root, 0]]), edges: [], truncated: false };
  const { depths, edges } = walked;
  const known = new Map<string, E[]>();
  let [guesses, reads] = [LOOK_AHEAD.factor * bounds.nodes, 0];

  const remember = (nodes: string[], found: E[]) => {
    for (const node of nodes) known.set(node, []);
    for (const edge of found) known.get(edge[near])!.push(edge);
  };

  /** False if some of the nodes' edges were left unread. */
  const learn = async (nodes: string[], depth: number): Promise<boolean> => {
    if (++reads > bounds.reads) return false;
    if (guesses > 0 && depth >= LOOK_AHEAD.fromDepth && depth < bounds.depth) {
      const ahead = await terrain.beyond(nodes, Math.min(LOOK_AHEAD.factor * depths.size, bounds.nodes - depths.size));
      guesses -= ahead.length - nodes.length;
      const wider = [...new Set([...nodes, ...ahead.filter((node) => !known.has(node))])];
      const { edges: found, cut } = await terrain.leaving(wider, bounds.edges);
      if (!cut) {
        remember(wider, found);
        return true;
      }
      guesses = 0;
    }
    const { edges: found, cut } = await terrain.leaving(nodes, bounds.edges - edges.length);
    remember(nodes, found);
    return !cut;
  };

  for (let depth = 0, level = [root]; level.length > 0 && !walked.truncated; depth++) {
    const unknown = level.filter((node) => !known.has(node));
    if (unknown.length > 0 && !(await learn(unknown, depth))) walked.truncated = true;
    const next: string[] = [];
    for (const edge of level.flatMap((node) => known.get(node) ?? [])) {
      const isNew = !depths.has(edge[far]);
      if (edges.length >= bounds.edges || (isNew && (depth >= bounds.depth || depths.size >= bounds.nodes))) {
        walked.truncated = true;
        continue;
      }
      edges.push(edge);
      if (!isNew) continue;
      depths.set(edge[far], depth + 1);
      next.push(edge[far]);
    }
    level = next;
  }
  return walked;
}
