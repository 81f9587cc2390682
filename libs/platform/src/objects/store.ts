import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { hash, LIMITS, messageOf, ReadbackError, workspaceName } from '@readback/contracts';
import type { Committed, Digest, ObjectBackend } from './backend';
import { checked, damaged } from './checked';

/** An artifact up to this size is checked before its first byte is handed out. */
const CHECKED_FIRST_BYTES = 4 * 2 ** 20;
const KEY_SEGMENT = /^[a-zA-Z0-9][\w.-]{0,119}$/;

type Body = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** What to record of an artifact in order to read it again. */
export interface StoredArtifact extends Digest {
  /** Null in a folder, and in a bucket that keeps no versions. */
  versionId: string | null;
}

function validKey(key: string): string {
  if (key.split('/').every((segment) => KEY_SEGMENT.test(segment))) return key;
  throw new ReadbackError('invalid_request', `${JSON.stringify(key)} is not an object key.`);
}

const artifactKey = (workspace: string, sha256: string) =>
  `${workspaceName.parse(workspace)}/artifacts/${hash.parse(sha256)}`;

function unavailable(cause: unknown): never {
  if (cause instanceof ReadbackError) throw cause;
  throw new ReadbackError('unavailable', `The object store failed: ${messageOf(cause)}`, { cause });
}

/**
 * Objects that are written once and never changed. A write that has resolved is durable, and one that fails leaves
 * nothing. A key is names joined by `/`, case-sensitive, and is never also the folder of another key.
 * A failure of the store itself is `unavailable`.
 */
export class ObjectStore {
  constructor(
    private readonly backend: ObjectBackend,
    private readonly maxBytes: number = LIMITS.artifactBytes,
  ) {}

  /** Rejects, with the cause, unless the store is there and set up as configured. */
  check(): Promise<void> {
    return this.backend.check().catch(unavailable);
  }

  /** Stores a stream of any length in constant memory. The same bytes again give the first write's answer. */
  async putArtifact(workspace: string, body: Body): Promise<StoredArtifact> {
    const { created, ...artifact } = await this.write(body, (sha256) => artifactKey(workspace, sha256));
    // The upload is dropped in favour of the stored copy, so that copy must be good.
    if (!created) await finished((await this.readArtifact(workspace, artifact)).resume()).catch(unavailable);
    return artifact;
  }

  /**
   * An artifact that is missing or altered is `damaged`. For a large one the error may come from the stream, which then
   * ends short of `size`: a response must announce that length, and be cut off on an error.
   */
  async readArtifact(workspace: string, { sha256, size, versionId }: StoredArtifact): Promise<Readable> {
    const key = artifactKey(workspace, sha256);
    const found = await this.backend.open(key, versionId).catch(unavailable);
    if (!found) throw damaged(key, 'is missing');
    if (found.size !== size) {
      found.body.destroy();
      throw damaged(key, `has ${found.size} bytes instead of ${size}`);
    }
    const body = checked(found.body, key, sha256);
    if (size > CHECKED_FIRST_BYTES) return body;
    return Readable.from([await buffer(body).catch(unavailable)], { objectMode: false });
  }

  /** False if the key is taken, which may be by this same call when its first answer was lost. */
  async create(key: string, bytes: Uint8Array): Promise<boolean> {
    validKey(key);
    return (await this.write([bytes], () => key)).created;
  }

  /** The whole of a small object. Whoever wrote it checks it. */
  async get(key: string): Promise<Buffer | undefined> {
    const found = await this.backend.open(validKey(key), null).catch(unavailable);
    return found && buffer(found.body).catch(unavailable);
  }

  /** The keys that start with `prefix` and come after `after`, in byte order. */
  async *list(prefix: string, after = ''): AsyncIterable<string> {
    validKey(`${prefix}0`);
    try {
      yield* this.backend.list(prefix, after);
    } catch (error) {
      unavailable(error);
    }
  }

  /** Copies every object that `target` lacks, checking artifacts on the way, and counts them. Safe to run again. */
  async copyTo(target: ObjectStore): Promise<number> {
    let copied = 0;
    for await (const key of this.list('')) {
      const found = await this.backend.open(key, null).catch(unavailable);
      if (!found) throw damaged(key, 'is missing');
      const [, sha256] = /^[^/]+\/artifacts\/([0-9a-f]{64})$/.exec(key) ?? [];
      const body = sha256 ? checked(found.body, key, sha256) : found.body;
      const { created } = await target.write(body, () => key).finally(() => body.destroy());
      if (created) copied++;
    }
    return copied;
  }

  close(): void {
    this.backend.close();
  }

  private async write(body: Body, keyOf: (sha256: string) => string): Promise<Digest & Committed> {
    const draft = await this.backend.draft().catch(unavailable);
    try {
      const hasher = createHash('sha256');
      let size = 0;
      for await (const chunk of body) {
        size += chunk.length;
        if (size > this.maxBytes)
          throw new ReadbackError('too_large', `An artifact is at most ${this.maxBytes} bytes.`);
        hasher.update(chunk);
        await draft.file.appendFile(chunk).catch(unavailable);
      }
      const digest = { sha256: hasher.digest('hex'), size };
      return { ...digest, ...(await draft.commit(keyOf(digest.sha256), digest).catch(unavailable)) };
    } finally {
      await draft.discard();
    }
  }
}
