import { type Citation, type Entry, isObject, type LedgerEvent } from '@readback/contracts';
import { useEntry } from '../shell/reads';
import { ArtifactText, useArtifact } from '../trail/artifact';
import { describe } from '../trail/describe';
import { Code, Prose } from '../ui/code';
import { AuthorityMark } from '../ui/marks';
import { CitationLine } from '../ui/references';
import { Loaded, Notice } from '../ui/states';
import { Time } from '../ui/time';
import { label } from '../ui/words';

const EXCERPT_CHARACTERS = 900;

function Origin({ what, of }: { what: string; of: Pick<Entry, 'publisher' | 'recorded_at' | 'authority'> }) {
  return (
    <div className="row muted small">
      <span className="text">
        {what} by {of.publisher}, <Time at={of.recorded_at} />
      </span>
      <AuthorityMark authority={of.authority} />
    </div>
  );
}

function Content({ event }: { event: LedgerEvent }) {
  if (event.type === 'turn') return <Prose text={`${label(event.role)}: ${event.text}`} length={EXCERPT_CHARACTERS} />;
  if (event.type !== 'result' || !isObject(event.output)) return <p className="text">{describe(event)}</p>;
  return (
    <Code isJson text={JSON.stringify({ ok: event.ok, output: event.output }, null, 2)} length={EXCERPT_CHARACTERS} />
  );
}

const CitedEvent = ({ id }: { id: string }) => (
  <Loaded query={useEntry(id)}>
    {(entry) => (
      <>
        <Content event={entry.event} />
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
