import type { Graph } from '@readback/contracts';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import {
  Background,
  Controls,
  type Edge,
  getNodesBounds,
  getViewportForBounds,
  MarkerType,
  ReactFlow,
  type Viewport,
} from '@xyflow/react';
import '@xyflow/react/dist/style.css';
import { useMemo, useState } from 'react';
import { useMoment } from '../shell/address';
import { useAction } from '../shell/reads';
import { useSession } from '../shell/session';
import { Icon } from '../ui/icon';
import { Heading } from '../ui/layout';
import { save } from '../ui/save';
import { Fault, Loaded, Notice } from '../ui/states';
import { counted, shortId } from '../ui/words';
import { type Card, type Direction, GraphCard } from './graph-card';
import './graph.css';
import { layOut, NODE_SIZE } from './lay-out';

/** The most neighbours that one expansion draws. */
const NEIGHBOURS = 100;
const LEGIBLE_ZOOM = 0.65;
const NODE_TYPES = { card: GraphCard };
const FIT = { maxZoom: 1, padding: '20px' } as const;

interface Expansion {
  id: string;
  direction: Direction;
}

/** Shows all of the graph or, if that would be too small to read, one node's surroundings. */
function viewportOf(nodes: Card[], around: string, { clientWidth, clientHeight }: HTMLElement): Viewport {
  const fit = (shown: Card[], minZoom: number, maxZoom: number) =>
    getViewportForBounds(getNodesBounds(shown), clientWidth, clientHeight, minZoom, maxZoom, FIT.padding);
  const all = fit(nodes, 0, FIT.maxZoom);
  return all.zoom >= LEGIBLE_ZOOM
    ? all
    : fit(
        nodes.filter(({ id }) => id === around),
        LEGIBLE_ZOOM,
        LEGIBLE_ZOOM,
      );
}

function Canvas({ graphs, onExpand }: { graphs: Graph[]; onExpand: (expansion: Expansion) => void }) {
  const { nodes, edges } = useMemo(() => {
    const drawing = layOut(graphs);
    const nodes = drawing.nodes.map(({ x, y, ...node }): Card => ({
      id: node.id,
      type: 'card',
      position: { x, y },
      ...NODE_SIZE,
      measured: NODE_SIZE,
      style: { pointerEvents: 'all' },
      data: {
        node,
        isRoot: node.id === graphs[0]!.root,
        expanded: graphs.flatMap(({ root, direction }) => (root === node.id ? direction : [])),
        expand: (direction) => onExpand({ id: node.id, direction }),
      },
    }));
    const edges = drawing.edges.map(({ from, to, relations }): Edge => {
      const label = [...relations].join(', ').replaceAll('_', ' ');
      const ariaLabel = `${shortId(from)} rests on ${shortId(to)}: ${label}`;
      return {
        id: from + to,
        source: to,
        target: from,
        label,
        ariaLabel,
        markerEnd: { type: MarkerType.ArrowClosed, width: 20, height: 20, color: '#7c8393' },
      };
    });
    return { nodes, edges };
  }, [graphs, onExpand]);

  const [frame, setFrame] = useState<HTMLElement | null>(null);
  // The view is fitted again whenever the graph grows, and is otherwise the user's.
  const [view, setView] = useState<{ viewport: Viewport; nodes: number }>();
  if (frame && view?.nodes !== nodes.length)
    setView({ viewport: viewportOf(nodes, graphs.at(-1)!.root, frame), nodes: nodes.length });

  return (
    <section ref={setFrame} className="panel canvas" aria-label={`Graph of ${counted(nodes.length, 'node')}`}>
      {view && (
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          minZoom={0.05}
          viewport={view.viewport}
          onViewportChange={(viewport) => setView({ viewport, nodes: nodes.length })}
        >
          <Background />
          <Controls showInteractive={false} fitViewOptions={FIT} />
        </ReactFlow>
      )}
    </section>
  );
}

export function GraphPage({ id }: { id: string }) {
  const [{ client }, moment] = [useSession(), useMoment()];
  const [expansions, setExpansions] = useState<Expansion[]>([
    { id, direction: 'sources' },
    { id, direction: 'dependents' },
  ]);
  const [expand] = useState(
    () => (expansion: Expansion) =>
      setExpansions((known) =>
        known.some((one) => one.id === expansion.id && one.direction === expansion.direction)
          ? known
          : [...known, expansion],
      ),
  );
  const query = useQuery({
    queryKey: ['provenance', expansions, moment],
    queryFn: () =>
      Promise.all(
        expansions.map(({ id, direction }) =>
          client.provenance.get(id, { ...moment, direction, depth: 1, limit: NEIGHBOURS + 1 }),
        ),
      ),
    placeholderData: keepPreviousData,
  });
  const exporting = useAction(async (_, direction: Direction) =>
    save(await client.provenance.export(id, 'prov', { ...moment, direction }), `${direction}-${shortId(id)}.prov.json`),
  );
  const actions = (['sources', 'dependents'] as const).map((direction) => (
    <button key={direction} onClick={() => exporting.mutate(direction)} title="As W3C PROV-JSON">
      <Icon name="download" /> All {direction}
    </button>
  ));
  return (
    <>
      <Heading title="Provenance" actions={actions}>
        Sources are on the left, and each arrow leads to what rests on them.
      </Heading>
      <Fault error={exporting.error} />
      <Loaded query={query}>
        {(graphs) => (
          <>
            {graphs.some(({ nodes, truncated }) => truncated && nodes.length > NEIGHBOURS) && (
              <Notice tone="warn">
                Only {NEIGHBOURS} neighbours of a node are drawn at once. The downloads hold more.
              </Notice>
            )}
            <Canvas graphs={graphs} onExpand={expand} />
          </>
        )}
      </Loaded>
    </>
  );
}
