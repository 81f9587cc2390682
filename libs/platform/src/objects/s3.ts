import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import {
  GetObjectCommand,
  GetObjectLockConfigurationCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { messageOf } from '@readback/contracts';
import pRetry from 'p-retry';
import type { Committed, Digest, Draft, ObjectBackend } from './backend';
import type { S3Settings } from './s3-settings';

const CONNECT_TIMEOUT_MS = 5_000;
const IDLE_TIMEOUT_MS = 120_000;
/** Each download holds one for as long as its client takes. */
const MAX_SOCKETS = 512;
const CHUNK_BYTES = 2 ** 18;
const DAY_MS = 86_400_000;

const statusOf = (error: unknown) => (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;

/** S3 answers 409 while another conditional write of the key is in flight, and asks for a retry. */
function mayPass(error: unknown): boolean {
  const status = statusOf(error);
  return status === undefined || status === 409 || status === 429 || status >= 500;
}

/** A file's own read stream would close the file on a failure, and a retry needs it. */
async function* chunksOf(file: FileHandle, size: number): AsyncIterable<Buffer> {
  for (let position = 0; position < size;) {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(CHUNK_BYTES), position });
    if (bytesRead === 0) throw new Error('the temporary file of an upload was cut short');
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

export function s3Client({ endpoint, region, credentials }: S3Settings): S3Client {
  // The SDK's version is pinned and bundled, so its notice about later versions is nothing a user can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const silent = () => undefined;
  const agent = { maxSockets: MAX_SOCKETS };
  return new S3Client({
    endpoint,
    region,
    credentials,
    forcePathStyle: endpoint !== undefined,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // Without a logger the SDK prints a warning for each failed PUT, which here may only mean that the key was taken.
    logger: { debug: silent, info: silent, warn: silent, error: silent },
    requestHandler: {
      connectionTimeout: CONNECT_TIMEOUT_MS,
      socketTimeout: IDLE_TIMEOUT_MS,
      httpAgent: agent,
      httpsAgent: agent,
    },
  });
}

/**
 * An object is collected in the temporary folder and sent in one conditional PUT, which holds up to 5 GiB and whose
 * hash S3 checks. So the bucket never has a part or a staging object, which a kill would strand and a lock would keep.
 */
export class S3Backend implements ObjectBackend {
  private readonly client: S3Client;
  private readonly Bucket: string;

  constructor(private readonly settings: S3Settings) {
    this.client = s3Client(settings);
    this.Bucket = settings.bucket;
  }

  async check(): Promise<void> {
    const { Bucket } = this;
    try {
      await this.client.send(new ListObjectsV2Command({ Bucket, MaxKeys: 1 }));
      // Fails on a bucket without Object Lock.
      if (this.settings.retention) await this.client.send(new GetObjectLockConfigurationCommand({ Bucket }));
    } catch (cause) {
      throw new Error(`bucket ${Bucket}: ${messageOf(cause)}`, { cause });
    }
  }

  async draft(): Promise<Draft> {
    const path = join(tmpdir(), `readback-${randomUUID()}`);
    const file = await open(path, 'wx+', 0o600);
    // Without a name, the file goes with the process.
    await rm(path);
    return {
      file,
      // The SDK does not retry a request whose body is a stream.
      commit: (key, digest) =>
        pRetry(() => this.put(key, file, digest), {
          retries: 3,
          minTimeout: 100,
          shouldRetry: ({ error }) => mayPass(error),
        }),
      discard: () => file.close(),
    };
  }

  async open(Key: string, versionId: string | null): ReturnType<ObjectBackend['open']> {
    try {
      const request = new GetObjectCommand({ Bucket: this.Bucket, Key, VersionId: versionId ?? undefined });
      const { Body, ContentLength = 0 } = await this.client.send(request);
      return { body: Body as Readable, size: ContentLength };
    } catch (error) {
      const { name } = error as Error;
      // A bucket that was restored from a copy has other version ids. The hash still decides.
      if (versionId && ['NoSuchVersion', 'InvalidArgument'].includes(name)) return this.open(Key, null);
      if (name === 'NoSuchKey') return undefined;
      throw error;
    }
  }

  async *list(Prefix: string, after: string): AsyncIterable<string> {
    const query = { Bucket: this.Bucket, Prefix, StartAfter: after || undefined };
    for await (const { Contents = [] } of paginateListObjectsV2({ client: this.client }, query)) {
      yield* Contents.flatMap(({ Key }) => Key ?? []);
    }
  }

  close(): void {
    this.client.destroy();
  }

  private async existing(Key: string): Promise<Committed | undefined> {
    try {
      const { VersionId } = await this.client.send(new HeadObjectCommand({ Bucket: this.Bucket, Key }));
      return { created: false, versionId: VersionId ?? null };
    } catch (error) {
      if (statusOf(error) === 404) return undefined;
      throw error;
    }
  }

  private async put(Key: string, file: FileHandle, { sha256, size }: Digest): Promise<Committed> {
    const taken = await this.existing(Key);
    if (taken) return taken;

    const { retention } = this.settings;
    const Body = Readable.from(chunksOf(file, size), { objectMode: false });
    // The SDK does not listen for its body's errors.
    const unread = new AbortController();
    Body.once('error', (error) => unread.abort(error));
    const request = new PutObjectCommand({
      Bucket: this.Bucket,
      Key,
      Body,
      ContentLength: size,
      ChecksumSHA256: Buffer.from(sha256, 'hex').toString('base64'),
      IfNoneMatch: '*',
      ObjectLockMode: retention?.mode,
      ObjectLockRetainUntilDate: retention && new Date(Date.now() + retention.days * DAY_MS),
    });
    try {
      const { VersionId } = await this.client.send(request, { abortSignal: unread.signal });
      return { created: true, versionId: VersionId ?? null };
    } catch (error) {
      const winner = statusOf(error) === 412 && (await this.existing(Key));
      if (!winner) throw error;
      return winner;
    } finally {
      Body.destroy();
    }
  }
}
