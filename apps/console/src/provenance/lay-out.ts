import { Graph as Layout, layout } from '@dagrejs/dagre';
import type { Graph, GraphEdge, GraphNode } from '@readback/contracts';

export const NODE_SIZE = { width: 284, height: 104 };

export interface Drawing {
  nodes: (GraphNode & { x: number; y: number })[];
  /** One for each pair of nodes, with every relation between the two. */
  edges: (Pick<GraphEdge, 'from' | 'to'> & { relations: Set<string> })[];
}

/** Joins graphs and places their nodes, sources to the left of what rests on them. */
export function layOut(graphs: Pick<Graph, 'nodes' | 'edges'>[]): Drawing {
  const nodes = new Map(graphs.flatMap((graph) => graph.nodes).map((node) => [node.id, node]));
  const edges = new Map<string, Drawing['edges'][number]>();
  for (const { from, to, relation } of graphs.flatMap((graph) => graph.edges)) {
    const edge = edges.get(from + to) ?? { from, to, relations: new Set() };
    edge.relations.add(relation);
    edges.set(from + to, edge);
  }

  const placing = new Layout().setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 170 });
  for (const id of nodes.keys()) placing.setNode(id, { ...NODE_SIZE });
  for (const { from, to } of edges.values()) placing.setEdge(to, from, {});
  layout(placing);
  return {
    nodes: [...nodes.values()].map((node) => {
      const { x, y } = placing.node(node.id) as { x: number; y: number };
      return { ...node, x: x - NODE_SIZE.width / 2, y: y - NODE_SIZE.height / 2 };
    }),
    edges: [...edges.values()],
  };
}
