import { type AnswerOf, type BodyInput, messageOf, type QueryInput, type RouteSpec } from '@readback/contracts';
import pRetry from 'p-retry';
import { pause } from './abortable';
import { refusalOf, RequestError } from './errors';
import { serialise } from './serialise';

export interface ConnectionOptions {
  /** Where the server is, such as `http://127.0.0.1:7410`. */
  url: string;
  key: string;
  /** For how long a request is retried. The default is 30 s, and 0 tries once. */
  retryMs?: number;
  /**
   * For how long a write is retried while the server answers 429: it is there, and has asked for patience. The default
   * is `retryMs` if that is given, and otherwise 15 minutes.
   */
  overloadMs?: number;
  /** How long one attempt may take, besides the `wait` that it asks for. The default is 30 s. */
  timeoutMs?: number;
  /** False: fail at once if no connection can be made to a server that has not answered yet. */
  waitForServer?: boolean;
}

/** A route of the contracts, or only its method and path, which load no schema. */
export type Endpoint<R extends RouteSpec> = R | Pick<R, 'method' | 'path'>;

type RawBody = string | Uint8Array | Blob | AsyncIterable<Uint8Array>;

export interface CallOptions<R extends RouteSpec = RouteSpec> {
  params?: Record<string, string>;
  query?: QueryInput<R>;
  /** Sent as JSON. */
  body?: BodyInput<R>;
  /** Sent as it is, in place of `body`. A stream is never retried; a function opens a new one for each attempt. */
  raw?: RawBody | (() => RawBody);
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Whether a POST that arrives twice does no harm. If not, it is retried only when it was turned away with 429. */
  repeatable?: boolean;
  /** How long the server may hold its answer on purpose; Infinity turns the time limit off. */
  heldMs?: number;
}

const DEFAULT_RETRY_MS = 30_000;
const DEFAULT_OVERLOAD_MS = 15 * 60_000;
const DEFAULT_TIMEOUT_MS = 30_000;
const BACK_OFF = { retries: Infinity, minTimeout: 50, maxTimeout: 5_000, randomize: true };
const NO_CONNECTION = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|CERT|SSL|bad port/;

function baseOf(url: string): URL {
  const base = URL.canParse(url) ? new URL(url) : undefined;
  if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password) {
    throw new RequestError('invalid_request', 'the URL must start with http:// or https:// and hold no password');
  }
  return base;
}

function segmentOf(name: string, value = ''): string {
  // URL parsers resolve these away even when they are percent-encoded, so another route would answer.
  if (/^\.{0,2}$/.test(value)) throw new RequestError('invalid_request', `${name} cannot be "${value}" in a URL`);
  return encodeURIComponent(value);
}

/** What Node's "fetch failed" stands for. */
function reasonOf(error: unknown): string {
  const cause = (error as Error).cause ?? error;
  const { code } = cause as { code?: unknown };
  return typeof code === 'string' ? code : messageOf(cause);
}

const isStream = (body: unknown) => typeof body === 'object' && body !== null && Symbol.asyncIterator in body;

/** Unless a redirect is an error and there is no window, fetch keeps a copy of all that it has streamed. */
function sending(body: RawBody | undefined): RequestInit {
  const streamed = { redirect: 'error', window: null, duplex: 'half' } as const;
  const how = isStream(body) || body instanceof Blob ? streamed : ({ redirect: 'manual' } as const);
  return { ...how, body: body as RequestInit['body'] };
}

/** Typed HTTP calls. A request's body is made once, and every retry sends the same bytes. */
export class Transport {
  readonly #base: URL;
  readonly #options: ConnectionOptions;
  #hasAnswered = false;

  constructor(options: ConnectionOptions) {
    this.#base = baseOf(options.url);
    this.#options = { ...options, key: (options.key ?? '').trim() };
    // Checked here because fetch quotes a header that it refuses.
    if (!/^[\x20-\x7e]+$/.test(this.#options.key)) {
      throw new RequestError('unauthorized', 'the key is empty or has a character that no key has');
    }
  }

  /** Calls a route that answers JSON. */
  call<R extends RouteSpec>(route: Endpoint<R>, options: CallOptions<R> = {}): Promise<AnswerOf<R>> {
    return this.#exchange(route, options, async (response) => {
      const text = await response.text();
      try {
        return JSON.parse(text) as AnswerOf<R>;
      } catch (cause) {
        throw new RequestError('bad_answer', `${this.#base.origin} did not answer JSON. Is it Readback?`, { cause });
      }
    });
  }

  /** Calls a route that answers text or a stream. Retries and the time limit end when the headers arrive. */
  open<R extends RouteSpec>(route: Endpoint<R>, options: CallOptions<R> = {}): Promise<Response> {
    return this.#exchange(route, options, (response) => Promise.resolve(response));
  }

  #urlOf(path: string, { params = {}, query }: CallOptions): URL {
    const filled = path.replace(/:(\w+)/g, (_, name: string) => segmentOf(name, params[name]));
    const url = new URL(this.#base.origin + this.#base.pathname.replace(/\/+$/, '') + filled);
    for (const [name, value] of Object.entries<unknown>({ ...(query as object) })) {
      for (const one of [value ?? []].flat() as string[]) url.searchParams.append(name, one);
    }
    return url;
  }

  async #exchange<T>(
    { method, path }: Endpoint<RouteSpec>,
    options: CallOptions,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const { key, retryMs = DEFAULT_RETRY_MS, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#options;
    const { raw, signal, repeatable = method !== 'POST', heldMs = 0 } = options;
    const url = this.#urlOf(path, options);
    const json = options.body === undefined ? undefined : serialise(options.body);
    const headers = {
      authorization: `Bearer ${key}`,
      ...(json && { 'content-type': 'application/json' }),
      ...options.headers,
    };
    const request = () => ({ method, headers, signal, ...sending(typeof raw === 'function' ? raw() : (raw ?? json)) });
    const start = performance.now();
    const overloadMs = this.#options.overloadMs ?? this.#options.retryMs ?? DEFAULT_OVERLOAD_MS;
    let deadline = start + retryMs;

    return pRetry(() => this.#attempt(url, request(), timeoutMs + heldMs, read), {
      ...BACK_OFF,
      signal,
      shouldRetry: async ({ error }) => {
        if (!(error instanceof RequestError) || !error.retryable || isStream(raw)) return false;
        if (!repeatable && error.status !== 429) return false;
        const retryAt = performance.now() + (error.retryAfterMs ?? 0);
        const isTurnedAway = error.status === 429 && method !== 'GET' && retryAt < start + overloadMs;
        // An overloaded server may also fail an attempt, which then has all of `retryMs` before it.
        if (isTurnedAway) deadline = Math.max(deadline, Math.min(retryAt + retryMs, start + overloadMs));
        else if (this.#isAbsent(error) || retryAt >= deadline) return false;
        await pause(error.retryAfterMs ?? 0, signal);
        return true;
      },
    }).catch((error: unknown) => {
      // p-retry wraps a reason that is no Error.
      signal?.throwIfAborted();
      throw error;
    });
  }

  #isAbsent({ code, cause }: RequestError): boolean {
    const isPatient = this.#hasAnswered || this.#options.waitForServer !== false;
    return !isPatient && code === 'unreachable' && NO_CONNECTION.test(reasonOf(cause));
  }

  async #attempt<T>(url: URL, request: RequestInit, limitMs: number, read: (response: Response) => Promise<T>) {
    const limit = new AbortController();
    const expire = () => limit.abort(new Error(`nothing came in ${limitMs} ms`));
    const timer = Number.isFinite(limitMs) ? setTimeout(expire, limitMs) : undefined;
    try {
      const signal = request.signal ? AbortSignal.any([request.signal, limit.signal]) : limit.signal;
      const response = await fetch(url, { ...request, signal });
      this.#hasAnswered = true;
      if (!response.ok) throw await refusalOf(response, url.origin);
      return await read(response);
    } catch (cause) {
      if (cause instanceof RequestError || request.signal?.aborted) throw cause;
      const message = `no answer from ${url.origin}: ${reasonOf(cause)}`;
      throw new RequestError('unreachable', message, { cause, retryable: true });
    } finally {
      clearTimeout(timer);
    }
  }
}
