import type { GraphNode } from '@readback/contracts';
import { Link } from '../shell/link';
import { useClaim, useRead } from '../shell/reads';
import { Panel } from '../ui/layout';
import { AuthorityMark, StatusMark } from '../ui/marks';
import { EventLink } from '../ui/references';
import { Loaded } from '../ui/states';
import { label } from '../ui/words';

const MOST_LISTED = 20;

const CitingClaim = ({ id }: { id: string }) => (
  <Loaded query={useClaim(id)}>
    {({ summary, agent, publisher, authority, status }) => (
      <>
        <Link to={`/claims/${id}`} className="title text">
          {summary}
        </Link>
        <span className="row muted small">
          <span className="text">{agent ?? publisher}</span>
          <AuthorityMark authority={authority} />
          <StatusMark status={status} />
        </span>
      </>
    )}
  </Loaded>
);

const CitingEvent = ({ node }: { node: GraphNode }) => (
  <p className="text">
    {label(node.type ?? node.kind)}: {node.label} <EventLink id={node.id} />
  </p>
);

/** What others made of a packet: whatever cites it. None of it is part of the measurement. */
export function Interpretation({ id }: { id: string }) {
  const query = useRead(['citing', id], async (client, moment) => {
    const { nodes } = await client.provenance.get(id, { ...moment, direction: 'dependents', depth: 1 });
    return nodes.slice(1).filter(({ type }) => type !== 'packet_rerun');
  });
  return (
    <Panel title="Interpretation" aside="Not measured" className="interpretation">
      <Loaded query={query}>
        {(nodes) => (
          <>
            {nodes.length === 0 && <p className="muted">Nothing cites this packet.</p>}
            {nodes.slice(0, MOST_LISTED).map((node) => (
              <div key={node.id} className="stack tight">
                {node.kind === 'claim' ? <CitingClaim id={node.id} /> : <CitingEvent node={node} />}
              </div>
            ))}
            {nodes.length > MOST_LISTED && <Link to={`/provenance/${id}`}>See all that cites it</Link>}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
