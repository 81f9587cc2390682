import type { Citation } from '@readback/contracts';
import { useEntry } from '../shell/reads';
import { ArtifactText, useArtifact } from '../trail/artifact';
import { describe } from '../trail/describe';
import { AuthorityMark } from '../ui/marks';
import { CitationLine } from '../ui/references';
import { Loaded, Notice } from '../ui/states';
import { Time } from '../ui/time';
import { label } from '../ui/words';

const EXCERPT_CHARACTERS = 900;

function Origin({
  what,
  of,
}: {
  what: string;
  of: { publisher: string; recorded_at: string; authority: 'reported' | 'observed' };
}) {
  return (
    <div className="row muted small">
      <span className="text">
        {what} by {of.publisher}, <Time at={of.recorded_at} />
      </span>
      <AuthorityMark authority={of.authority} />
    </div>
  );
}

const CitedEvent = ({ id }: { id: string }) => (
  <Loaded query={useEntry(id)}>
    {(entry) => (
      <>
        <p className="text">{describe(entry.event)}</p>
        <Origin what={label(entry.event.type)} of={entry} />
      </>
    )}
  </Loaded>
);

const CitedArtifact = ({ sha256 }: { sha256: string }) => (
  <Loaded query={useArtifact(sha256)}>
    {(artifact) =>
      artifact ? (
        <>
          <ArtifactText artifact={artifact} length={EXCERPT_CHARACTERS} />
          <Origin what={`${artifact.name ?? 'Artifact'}, uploaded`} of={artifact} />
        </>
      ) : (
        <Notice tone="warn">No artifact has this hash.</Notice>
      )
    }
  </Loaded>
);

/** A citation with what its source really says, so that nobody has to take the asker's word. */
export function Exhibit({ cite }: { cite: Citation }) {
  return (
    <li className="stack tight">
      <CitationLine cite={cite} />
      {cite.event && <CitedEvent id={cite.event} />}
      {cite.artifact && <CitedArtifact sha256={cite.artifact} />}
      {cite.url && <p className="muted small">Only an address: Readback has not read it.</p>}
    </li>
  );
}
