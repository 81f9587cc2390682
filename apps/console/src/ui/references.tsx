import type { Citation } from '@readback/contracts';
import { Link } from '../shell/link';
import { Icon } from './icon';
import { webUrl } from './web-url';
import { shortId } from './words';

/** Opens the raw event beside the page. */
export const EventLink = ({ id }: { id: string }) => (
  <Link params={{ event: id, artifact: undefined, verify: undefined }} className="id" title="Open the raw event">
    {shortId(id)}
  </Link>
);

export const ArtifactLink = ({ sha256 }: { sha256: string }) => (
  <Link params={{ artifact: sha256, event: undefined }} className="id" title="Open the artifact">
    <Icon name="file" />
    {shortId(sha256)}
  </Link>
);

export const ClaimLink = ({ id }: { id: string }) => (
  <Link to={`/claims/${id}`} className="id" title="Open the claim">
    <Icon name="claim" />
    {shortId(id)}
  </Link>
);

export const RunLink = ({ run }: { run: string }) => (
  <Link to="/runs" params={{ id: run }} className="text">
    {run}
  </Link>
);

export const GraphButton = ({ id }: { id: string }) => (
  <Link to={`/provenance/${id}`} className="button">
    <Icon name="graph" /> Provenance
  </Link>
);

export function CitationLine({ cite }: { cite: Citation }) {
  const href = cite.url && webUrl(cite.url);
  return (
    <div className="stack tight">
      <div className="row">
        {cite.label && <span className="text strong">{cite.label}</span>}
        {cite.event && <EventLink id={cite.event} />}
        {cite.artifact && <ArtifactLink sha256={cite.artifact} />}
        {href ? (
          <a href={href} target="_blank" rel="noreferrer noopener" className="text">
            {href}
          </a>
        ) : (
          cite.url && <code className="text">{cite.url}</code>
        )}
      </div>
      {cite.quote && (
        <blockquote>
          Quoted as: <q className="text">{cite.quote}</q>
        </blockquote>
      )}
    </div>
  );
}
