import type { Artifact } from '@readback/contracts';
import { useQuery } from '@tanstack/react-query';
import { useMoment } from '../shell/address';
import { useAction, useRead } from '../shell/reads';
import { useSession } from '../shell/session';
import { Code } from '../ui/code';
import { Icon } from '../ui/icon';
import { Facts } from '../ui/layout';
import { AuthorityMark } from '../ui/marks';
import { ArtifactLink, CitationLine, EventLink, GraphButton, RunLink } from '../ui/references';
import { save } from '../ui/save';
import { Empty, Fault, Loaded } from '../ui/states';
import { Time } from '../ui/time';
import { counted } from '../ui/words';

const LARGEST_SHOWN_BYTES = 1024 * 1024;

function textOf(bytes: ArrayBuffer): string | null {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

/** An artifact is only ever shown as text, whatever its media type says. */
export function ArtifactText({ artifact: { sha256, size }, length }: { artifact: Artifact; length?: number }) {
  const [{ client }, moment, isSmall] = [useSession(), useMoment(), size <= LARGEST_SHOWN_BYTES];
  const query = useQuery({
    queryKey: ['artifact text', sha256],
    queryFn: async () => textOf(await (await client.artifacts.get(sha256, moment)).arrayBuffer()),
    staleTime: 'static',
    enabled: isSmall,
  });
  if (!isSmall) return <p className="muted">It is too large to show here.</p>;
  return (
    <Loaded query={query}>
      {(text) =>
        text === null ? <p className="muted">It is not UTF-8 text.</p> : <Code text={text} length={length} />
      }
    </Loaded>
  );
}

/** The first upload of some bytes, or null. */
export const useArtifact = (sha256: string) =>
  useRead(
    ['artifact', sha256],
    async (client, moment) => (await client.artifacts.list({ ...moment, sha256, limit: 1 })).items[0] ?? null,
  );

export function ArtifactView({ sha256 }: { sha256: string }) {
  const query = useArtifact(sha256);
  const download = useAction(async (client) =>
    save(await (await client.artifacts.get(sha256)).blob(), query.data?.name ?? sha256),
  );
  return (
    <Loaded query={query}>
      {(artifact) =>
        !artifact ? (
          <Empty icon="file" title="No artifact has this hash" />
        ) : (
          <>
            <Facts
              of={{
                Name: artifact.name && (
                  <span className="text">
                    {artifact.name}, version {artifact.version}
                  </span>
                ),
                'SHA-256': <code>{sha256}</code>,
                Size: `${counted(artifact.size, 'byte')}${artifact.media_type ? `, ${artifact.media_type}` : ''}`,
                Uploaded: (
                  <span className="row">
                    <Time at={artifact.recorded_at} /> <span className="text">by {artifact.publisher}</span>{' '}
                    <AuthorityMark authority={artifact.authority} /> <EventLink id={artifact.id} />
                  </span>
                ),
                Run: artifact.run && <RunLink run={artifact.run} />,
                From: artifact.url && <CitationLine cite={{ url: artifact.url }} />,
                'Derived from': artifact.derived_from && (
                  <span className="row">
                    {artifact.derived_from.map((source) => (
                      <ArtifactLink key={source} sha256={source} />
                    ))}
                  </span>
                ),
              }}
            />
            <div className="row">
              <button onClick={() => download.mutate()} disabled={download.isPending}>
                <Icon name="download" /> Download
              </button>
              <GraphButton id={sha256} />
            </div>
            <Fault error={download.error} />
            <ArtifactText artifact={artifact} />
          </>
        )
      }
    </Loaded>
  );
}
