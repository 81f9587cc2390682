import type { AnswerOf, Artifact, artifactRoutes, Page, QueryInput } from '@readback/contracts';
import { everyItem } from './paging';
import type { Transport } from './transport';

type Routes = typeof artifactRoutes;
type Chunks = AsyncIterable<Uint8Array>;

export type { Artifact };
export type ArtifactQuery = QueryInput<Routes['list']>;

/** A stream is sent once. A function that opens one is called for each attempt, so that upload is retried. */
export type ArtifactBody = string | Uint8Array | Blob | Chunks | (() => Chunks);

export interface UploadOptions {
  /** The same name with new bytes is a new version. */
  name?: string;
  media_type?: string;
  /** The SHA-256 of each artifact that this one was made from. */
  derived_from?: string[];
  /** Where the bytes came from. It is stored, never fetched. */
  url?: string;
  run?: string;
  /** Of a stream, in bytes. It sets the upload's time limit; without it there is none. */
  size?: number;
  signal?: AbortSignal;
}

/** The time limit of an upload allows for a link this slow. */
const SLOWEST_BYTES_PER_MS = 100;

function sizeOf(body: ArtifactBody): number | undefined {
  if (body instanceof Blob) return body.size;
  return typeof body === 'string' || ArrayBuffer.isView(body) ? body.length : undefined;
}

/** Files that are stored once, under their SHA-256, for claims to cite. */
export class Artifacts {
  constructor(private readonly http: Transport) {}

  put(body: ArtifactBody, options: UploadOptions = {}): Promise<AnswerOf<Routes['put']>> {
    const { media_type, size = sizeOf(body) ?? Infinity, signal, ...query } = options;
    const headers = media_type === undefined ? undefined : { 'content-type': media_type };
    const call = { raw: body, query, headers, signal, heldMs: size / SLOWEST_BYTES_PER_MS };
    return this.http.call<Routes['put']>({ method: 'PUT', path: '/v1/artifacts' }, call);
  }

  /** The bytes, to read with `text()`, `arrayBuffer()` or `body`. Reading fails if they do not match their hash. */
  get(sha256: string, query: QueryInput<Routes['get']> = {}, signal?: AbortSignal): Promise<Response> {
    const route = { method: 'GET', path: '/v1/artifacts/:sha256' } as const;
    return this.http.open<Routes['get']>(route, { params: { sha256 }, query, signal });
  }

  /** One page of uploads: all, the versions of a `name`, or those of a `sha256`. */
  list(query: ArtifactQuery = {}): Promise<Page<Artifact>> {
    return this.http.call<Routes['list']>({ method: 'GET', path: '/v1/artifacts' }, { query });
  }

  all(query: ArtifactQuery = {}): AsyncGenerator<Artifact, void> {
    return everyItem((page) => this.list(page), query);
  }
}
