import type { Graph, GraphNode } from '@readback/contracts';
import { Handle, type Node, type NodeProps, Position, useReactFlow } from '@xyflow/react';
import { Icon } from '../ui/icon';
import { AuthorityMark, StatusMark, Tag } from '../ui/marks';
import { ArtifactLink, ClaimLink, EventLink } from '../ui/references';
import { label, shortId } from '../ui/words';

export type Direction = Graph['direction'];

export type Card = Node<{
  node: GraphNode;
  isRoot: boolean;
  /** The directions in which this node has been expanded. */
  expanded: Direction[];
  expand: (direction: Direction) => void;
}>;

function Source({ node: { kind, id } }: { node: GraphNode }) {
  if (kind === 'missing') return <code>{shortId(id)}</code>;
  return kind === 'claim' ? (
    <ClaimLink id={id} />
  ) : kind === 'artifact' ? (
    <ArtifactLink sha256={id} />
  ) : (
    <EventLink id={id} />
  );
}

export function GraphCard({ data: { node, isRoot, expanded, expand } }: NodeProps<Card>) {
  const { kind, type, status, authority } = node;
  const flow = useReactFlow();
  // The keyboard reaches cards that are out of view.
  const bringIntoView = () => flow.fitView({ nodes: [node], minZoom: flow.getZoom(), maxZoom: flow.getZoom() });
  const button = (direction: Direction) => (
    <button
      className="quiet small nodrag nopan"
      aria-label={`${label(direction)} of ${shortId(node.id)}`}
      title={`Show its ${direction}`}
      aria-pressed={expanded.includes(direction)}
      onClick={() => expand(direction)}
    >
      <Icon name={expanded.includes(direction) ? 'check' : 'plus'} /> {label(direction)}
    </button>
  );
  return (
    <div
      className={`graph-card ${authority ?? ''} ${isRoot ? 'root' : ''}`}
      onFocus={({ target }) => target.matches(':focus-visible') && void bringIntoView()}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <div className="row">
        <strong className="small">{label(kind === 'event' ? (type ?? kind) : kind)}</strong>
        {status && <StatusMark status={status} />}
        {kind === 'missing' && (
          <Tag tone="warn" icon="unbound">
            Not in the log
          </Tag>
        )}
        {authority && !status && <AuthorityMark authority={authority} />}
        <span className="grow" />
        <Source node={node} />
      </div>
      <p className="clamp small" title={node.label}>
        {node.label}
      </p>
      <div className="row spread">
        {button('sources')}
        {authority && status && <AuthorityMark authority={authority} />}
        {button('dependents')}
      </div>
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}
