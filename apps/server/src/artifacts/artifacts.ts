import { Inject, Injectable } from '@nestjs/common';
import {
  type Artifact,
  type artifactRoutes,
  authorityOf,
  type EventOf,
  hash,
  isoTime,
  type Page,
  type QueryOf,
  ReadbackError,
} from '@readback/contracts';
import { draftOf, type Publisher, type Recorded, ref } from '@readback/domain';
import { Database, type ObjectStore } from '@readback/platform';
import type { Readable } from 'node:stream';
import { Ledger } from '../ledger/ledger';
import { collect, ENTRY_COLUMNS, entryAt } from '../ledger/rows';
import { all, Parameters } from '../schema/conditions';
import { OBJECTS } from '../storage';
import { Stream } from '../stream/stream';
import { type Moment, pageOfRows } from '../moments/moment';
import { Moments } from '../moments/moments';

export type Upload = Recorded<'artifact'>;
export type Description = Pick<EventOf<'artifact'>, 'name' | 'media_type' | 'derived_from' | 'url' | 'run'>;
type Query = Pick<QueryOf<typeof artifactRoutes.list>, 'name' | 'sha256' | 'order' | 'limit'>;
type Extent = Pick<Moment, 'ws' | 'after'> & { seq?: number };

function present({ id, seq, recordedAt, publisher, role, event }: Upload): Artifact {
  const { type, object_version, ...said } = event;
  const href = `/v1/artifacts/${event.sha256}`;
  return { ...said, id, seq, recorded_at: isoTime(recordedAt), publisher, authority: authorityOf(role), href };
}

/** Bytes in the object store, and the entries that record them. Bytes that no entry records are not there. */
@Injectable()
export class Artifacts {
  constructor(
    @Inject(OBJECTS) private readonly objects: ObjectStore,
    private readonly database: Database,
    private readonly stream: Stream,
    private readonly moments: Moments,
  ) {}

  /** The entry has the uploader's name and role, so what an agent uploads is only reported. */
  async put(
    uploader: Publisher,
    description: Description,
    body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  ): Promise<Artifact & { duplicate: boolean }> {
    const { workspace } = uploader;
    const { sha256, size, versionId } = await this.objects.putArtifact(workspace, body);
    const draft = draftOf(uploader, {
      ...description,
      type: 'artifact',
      sha256,
      size,
      // Sequencing numbers a name's versions. Drafted as 1, a return to its first bytes would be a mere duplicate.
      version: description.name === undefined ? 1 : 0,
      derived_from: description.derived_from && [...new Set(description.derived_from)].sort(),
      object_version: versionId ?? undefined,
    });
    const { seq, duplicate } = (await this.stream.enter(workspace, [draft]))[0]!;
    const { ws } = await this.moments.of(workspace);
    const [entry] = await collect(new Ledger(this.database, ws).at<'artifact'>([seq]));
    return { ...present(entry!), duplicate };
  }

  async list(reader: Publisher, moment: Moment, query: Query): Promise<Page<Artifact>> {
    const uploads = await this.uploads(moment, { ...query, limit: query.limit + 1 }, reader);
    return pageOfRows(moment, uploads, query.limit, ({ seq }) => seq, present);
  }

  /** The latest upload of some bytes; for an agent, its own latest. */
  async find(extent: Extent, sha256: string, reader?: Publisher): Promise<Upload | undefined> {
    if (!hash.safeParse(sha256).success) return undefined;
    return (await this.uploads(extent, { sha256, order: 'newest', limit: 1 }, reader))[0];
  }

  async get(reader: Publisher, moment: Moment, sha256: string): Promise<Upload> {
    const upload = await this.find(moment, sha256, reader);
    if (upload) return upload;
    throw (await this.find(moment, sha256))
      ? new ReadbackError('forbidden', 'an agent key reads only the artifacts that it uploaded')
      : new ReadbackError('not_found', 'no artifact has this SHA-256');
  }

  /** The stream fails, before its last bytes, if they do not match their hash. */
  read(workspace: string, { event: { sha256, size, object_version } }: Upload): Promise<Readable> {
    return this.objects.readArtifact(workspace, { sha256, size, versionId: object_version ?? null });
  }

  private uploads(extent: Extent, { name, sha256, order, limit }: Query, reader?: Publisher): Promise<Upload[]> {
    const { values, bind, compare } = new Parameters();
    const ws = bind(extent.ws);
    const named = name === undefined ? sha256 && ref.artifact(sha256) : ref.artifactName(name);
    const seq = named ? 'r.seq' : 'e.seq';
    const conditions = all(
      named ? `r.ws = ${ws} and r.ref = ${bind(named)}` : `e.ws = ${ws} and e.type = 'artifact'`,
      compare(seq, '<=', extent.seq),
      compare(seq, order === 'oldest' ? '>' : '<', extent.after?.[0]),
      reader?.role === 'agent' && `e.publisher = ${bind(reader.publisher)} and e.role = 'agent'`,
    );
    const text = `select ${ENTRY_COLUMNS} from ${named ? `refs r, ${entryAt('r.ws', 'r.seq')}` : 'entries e'}
      where ${conditions} order by ${seq} ${order === 'oldest' ? 'asc' : 'desc'} limit ${bind(limit)}`;
    return collect(new Ledger(this.database, extent.ws).select<'artifact'>(text, values.slice(1)));
  }
}
