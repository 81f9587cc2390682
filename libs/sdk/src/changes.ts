import type { Alert, Change, changeRoutes, GradedClaim, QueryInput } from '@readback/contracts';
import { pause } from './abortable';
import { RequestError } from './errors';
import type { Transport } from './transport';

type Stream = typeof changeRoutes.stream;
type Fields = Record<string, string>;

export type { Alert, Change, GradedClaim };
export type ChangeQuery = QueryInput<Stream>;

export interface FollowOptions {
  /** The `id` of the last change that was handled. It overrides `after_seq`. */
  lastEventId?: string;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal;
}

/** The server sends a heartbeat every 10 s, so a connection that is silent for this long is dead. */
const SILENCE_MS = 35_000;
const RECONNECT_MS = 250;

/**
 * The fields of each whole message, until the connection ends, fails or falls silent. A heartbeat has an id and no data,
 * which eventsource-parser would pass over.
 */
async function* messagesOf(body: ReadableStream<Uint8Array>, signal?: AbortSignal): AsyncGenerator<Partial<Fields>> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  const close = () => void reader.cancel().catch(() => {});
  let [partial, fields]: [string, Fields] = ['', {}];
  signal?.addEventListener('abort', close);
  try {
    for (;;) {
      const timer = setTimeout(close, SILENCE_MS);
      const chunk = await reader.read().catch(() => undefined);
      clearTimeout(timer);
      if (!chunk?.value) return;
      const lines = decoder.decode(chunk.value, { stream: true }).split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop()!;
      for (const line of lines) {
        const colon = line.indexOf(': ');
        if (colon > 0) fields[line.slice(0, colon)] = line.slice(colon + 2);
        if (line !== '') continue;
        yield fields;
        fields = {};
      }
    }
  } finally {
    signal?.removeEventListener('abort', close);
    close();
  }
}

/** The event stream. */
export class Changes {
  constructor(private readonly http: Transport) {}

  /**
   * Each entry and grade change, in order and once, from `after_seq` or else from the first `next()`. It reconnects by
   * itself, and throws if the key is revoked or the server stays away for longer than `retryMs`.
   */
  async *follow(query: ChangeQuery = {}, { lastEventId, signal }: FollowOptions = {}): AsyncGenerator<Change, void> {
    while (!signal?.aborted) {
      const body = await this.#open(query, { lastEventId, signal });
      if (!body) return;
      for await (const { id, event, data } of messagesOf(body, signal)) {
        if (signal?.aborted) return;
        lastEventId = id ?? lastEventId;
        if (data !== undefined) yield { id, event, data: JSON.parse(data) as unknown } as Change;
      }
      if (!signal?.aborted) await pause(RECONNECT_MS);
    }
  }

  async #open(query: ChangeQuery, { lastEventId, signal }: FollowOptions) {
    const headers = { accept: 'text/event-stream', ...(lastEventId && { 'last-event-id': lastEventId }) };
    try {
      const route = { method: 'GET', path: '/v1/events/stream' } as const;
      const response = await this.http.open<Stream>(route, { query, headers, signal });
      if (response.headers.get('content-type')?.startsWith('text/event-stream')) return response.body;
      await response.body?.cancel();
      throw new RequestError('bad_answer', 'the answer is no event stream. Is it Readback?');
    } catch (error) {
      if (signal?.aborted) return undefined;
      throw error;
    }
  }
}
