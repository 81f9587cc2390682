import type { Graph, GraphNode, Status } from '@readback/contracts';

const SHAPES: Record<GraphNode['kind'], string> = {
  claim: 'shape=box',
  event: 'shape=ellipse',
  artifact: 'shape=note',
  missing: 'shape=ellipse, style=dashed',
};
const COLOURS: Record<Status, string> = {
  supported: 'darkgreen',
  contradicted: 'red3',
  uncertain: 'darkorange3',
  unchecked: 'gray40',
};

/** Graphviz reads backslash escapes and HTML entities in a label, and its SVG cannot hold control characters. */
const escaped = (text: string): string =>
  text
    .replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufffe\uffff]/gu, '\ufffd')
    .replace(/["\\]/g, '\\$&')
    .replaceAll('&', '&amp;');

function nodeLine({ id, kind, type, label, status, level, authority }: GraphNode): string {
  const standing = status ? `${status}, ${level}` : authority;
  const lines = [standing ? `${type} (${standing})` : kind, label];
  const colour = status ? `, color=${COLOURS[status]}` : '';
  return `  "${id}" [label="${lines.map(escaped).join('\\n')}", ${SHAPES[kind]}${colour}];`;
}

/** The graph in Graphviz's language. An arrow points from a dependent to its source. */
export const toDot = ({ nodes, edges, truncated, as_of_seq }: Graph): string =>
  [
    'digraph provenance {',
    `  graph [rankdir=LR, label="as of seq ${as_of_seq}${truncated ? ', truncated' : ''}"];`,
    ...nodes.map(nodeLine),
    ...edges.map(({ from, to, relation }) => `  "${from}" -> "${to}" [label="${relation}"];`),
    '}\n',
  ].join('\n');
