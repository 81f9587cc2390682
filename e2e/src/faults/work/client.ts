import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@readback/contracts';
import type { Chance } from '../chance';
import type { Tally } from '../judge/tally';

const RETRY_MS = 200;

export interface Request {
  key: string;
  path: string;
  method?: string;
  /** Text is sent as it is, anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  /** By default any api process, and another with each try. */
  url?: string;
  /** How long the first try may take. Each later one gets twice as long. */
  timeoutMs?: number;
  /** Not to be tried again. */
  once?: boolean;
}

/** Plain HTTP that tries again until it succeeds, as the contract tells a publisher to. */
export class Client {
  /** How many tries have failed, or were only queued when the caller wanted to wait. */
  setbacks = 0;
  private deadline = Infinity;

  constructor(
    readonly urls: string[],
    private readonly chance: Chance,
    private readonly tally: Tally,
  ) {}

  /** After this long, a request that fails is not tried again. */
  giveUpIn(ms: number): void {
    this.deadline = Date.now() + ms;
  }

  async text(request: Request): Promise<string> {
    for (let { timeoutMs = 30_000 } = request; ; timeoutMs = Math.min(60_000, timeoutMs * 2)) {
      const answer = await this.once({ ...request, timeoutMs });
      if (answer?.ok) return answer.text;
      const isRefused = answer && answer.status < 500 && ![408, 429].includes(answer.status);
      if (isRefused || request.once || Date.now() > this.deadline)
        throw new Error(`${request.path} ${answer ? `answers ${answer.status} ${answer.text}` : 'does not answer'}`);
      await sleep(RETRY_MS);
    }
  }

  async json<T>(request: Request): Promise<T> {
    return JSON.parse(await this.text(request)) as T;
  }

  /** The items of every page. `path` has a query. */
  async all<T>(key: string, path: string): Promise<T[]> {
    const items: T[] = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const page: Page<T> = await this.json({ key, path: `${path}&limit=1000${cursor && `&cursor=${cursor}`}` });
      items.push(...page.items);
      cursor = page.next;
    }
    return items;
  }

  /** Undefined if no whole answer came. */
  async once({ key, path, body, method = body ? 'POST' : 'GET', headers, url, timeoutMs = 30_000 }: Request) {
    const type = typeof body === 'string' ? 'text/plain' : 'application/json';
    const answer = await fetch((url ?? this.chance.pick(this.urls)) + path, {
      method,
      headers: { authorization: `Bearer ${key}`, 'content-type': type, ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    })
      .then(async (response) => ({ response, text: await response.text() }))
      .catch(() => undefined);
    if (!answer?.response.ok || (answer.response.status === 202 && !headers?.prefer)) this.setbacks++;
    if (!answer) return undefined;
    const { ok, status } = answer.response;
    // A server that was stopped while it read a body may find that the body took too long.
    const isFair = ok || status === 408 || ([429, 503].includes(status) && answer.response.headers.has('retry-after'));
    this.tally.note('answers', !isFair && `${method} ${path} answered ${status} ${answer.text}`);
    return { ok, status, text: answer.text };
  }
}
