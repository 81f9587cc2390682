import {
  type AnswerOf,
  type BodyInput,
  type Difference,
  LIMITS,
  type QueryInput,
  type Rebuild,
  type Replay,
  type replayRoutes,
  type ReplaySummary,
} from '@readback/contracts';
import { pause } from './abortable';
import { RequestError } from './errors';
import type { Transport } from './transport';

type Routes = typeof replayRoutes;
export type ReplayRequest = BodyInput<Routes['start']>;

const POLL_MS = 100;

async function untilEnded<T extends Rebuild>(read: () => Promise<T>, onProgress?: (job: T) => void): Promise<T> {
  for (;;) {
    const job = await read();
    onProgress?.(job);
    if (job.status === 'failed') throw new RequestError('internal', `the fold failed: ${job.error}`);
    if (job.status === 'finished') return job;
    await pause(POLL_MS);
  }
}

export class Replays {
  constructor(private readonly http: Transport) {}

  /** Starts a replay, which goes on in the server. */
  start(body: ReplayRequest): Promise<Replay> {
    return this.http.call<Routes['start']>({ method: 'POST', path: '/v1/replays' }, { body, repeatable: true });
  }

  list(query: QueryInput<Routes['list']> = {}): Promise<AnswerOf<Routes['list']>> {
    return this.http.call<Routes['list']>({ method: 'GET', path: '/v1/replays' }, { query });
  }

  /** Its progress and, once it is finished, one page of its differences. */
  get(name: string, query: QueryInput<Routes['get']> = {}): Promise<Replay> {
    return this.http.call<Routes['get']>({ method: 'GET', path: '/v1/replays/:name' }, { params: { name }, query });
  }

  /** Waits for a replay to finish, and throws if it fails. */
  finished(name: string, onProgress?: (replay: Replay) => void): Promise<Replay> {
    return untilEnded(() => this.get(name), onProgress);
  }

  /** Every difference of a replay, once it is finished. */
  async *differences(name: string): AsyncGenerator<Difference, void> {
    let page = await this.finished(name);
    yield* page.differences!;
    while (page.next) {
      page = await this.get(name, { cursor: page.next, limit: LIMITS.pageItems });
      yield* page.differences!;
    }
  }

  drop(name: string): Promise<ReplaySummary> {
    return this.http.call<Routes['drop']>({ method: 'DELETE', path: '/v1/replays/:name' }, { params: { name } });
  }

  /** Rebuilds the live view, or joins the rebuild that is under way, and resolves once it is swapped in. */
  async rebuild(onProgress?: (rebuild: Rebuild) => void): Promise<Rebuild> {
    await this.http.call<Routes['rebuild']>({ method: 'POST', path: '/v1/rebuild' }, { repeatable: true });
    return untilEnded(() => this.http.call<Routes['rebuilding']>({ method: 'GET', path: '/v1/rebuild' }), onProgress);
  }
}
