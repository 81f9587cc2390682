import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { sha256 } from '@readback/proof';
import { setTimeout } from 'node:timers/promises';
import { Counter } from 'prom-client';
import { Agent, request } from 'undici';
import { log, logFailure } from '../../telemetry/log';
import { Metrics } from '../../telemetry/metrics';
import { Commits } from '../../views/commits';
import { type Endpoint, Endpoints } from './endpoints';
import { type Letter, Outbox } from './outbox';

/** Requests under way to one endpoint. */
const ROUND_ALERTS = 8;
const TIMEOUT_MS = 10_000;
const LEASE_MS = TIMEOUT_MS + 5_000;
/** The pause before an alert's next attempt doubles from the first to the longest. */
const PAUSE_MS = { first: 500, longest: 10 * 60_000 };
/** After a full round of failures, so that a long queue does not hammer an endpoint that is down. */
const REST_MS = 1_000;

interface Failure {
  cause: string;
  retryAfterMs?: number;
}

/** Delivers alerts. Each endpoint has a loop of its own, so one that is dead or slow holds up no other. */
@Injectable()
export class Courier implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly agent = new Agent();
  private readonly attempts: Counter<'outcome'>;
  private loops: Promise<void>[] = [];

  constructor(
    private readonly endpoints: Endpoints,
    private readonly outbox: Outbox,
    private readonly commits: Commits,
    metrics: Metrics,
  ) {
    this.attempts = new Counter({
      name: 'readback_alert_attempts_total',
      help: 'Attempts to deliver an alert: delivered or failed',
      labelNames: ['outcome'],
      registers: [metrics.registry],
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    const { all } = this.endpoints;
    const count = await this.outbox.orphans(all.map(({ key }) => key));
    if (count > 0) log.warn({ count }, 'alerts wait for a URL that is not in the configuration of this process');
    this.loops = all.map((endpoint) => this.serve(endpoint));
  }

  /** Requests under way are cut off, and count as failed. */
  async beforeApplicationShutdown(): Promise<void> {
    await this.agent.destroy();
    await Promise.all(this.loops);
  }

  private async serve(endpoint: Endpoint): Promise<void> {
    const lease = async () => (this.commits.stopping ? [] : this.outbox.lease(endpoint.key, ROUND_ALERTS, LEASE_MS));
    while (!this.commits.stopping) {
      try {
        const letters = await this.commits.until(endpoint.workspace, Infinity, lease, ({ length }) => length > 0);
        const taken = await Promise.all(letters.map((letter) => this.deliver(endpoint, letter)));
        if (taken.length < ROUND_ALERTS || taken.includes(true)) continue;
      } catch (error) {
        logFailure('could not work on alerts', error);
      }
      await setTimeout(REST_MS);
    }
  }

  private async deliver(endpoint: Endpoint, letter: Letter): Promise<boolean> {
    const failure = await this.post(endpoint, letter);
    this.attempts.inc({ outcome: failure ? 'failed' : 'delivered' });
    if (!failure) return this.outbox.settle(endpoint.key, letter).then(() => true);
    const { attempts, seq } = letter;
    log.warn({ endpoint: endpoint.label, seq, attempts, cause: failure.cause }, 'an alert was not delivered');
    const pause = Math.max(PAUSE_MS.first * 2 ** (attempts - 1), failure.retryAfterMs ?? 0);
    await this.outbox.settle(endpoint.key, letter, Date.now() + Math.min(pause, PAUSE_MS.longest));
    return false;
  }

  private async post({ key, url, signer }: Endpoint, { body }: Letter): Promise<Failure | undefined> {
    const [id, now] = [`msg_${sha256(key + body).slice(0, 32)}`, new Date()];
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'readback',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': signer.sign(id, now, body),
    };
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const answer = await request(url, { method: 'POST', headers, body, signal, dispatcher: this.agent });
      await answer.body.dump().catch(() => {});
      if (answer.statusCode < 300) return undefined;
      const cause = `it answered ${answer.statusCode}${answer.statusCode < 400 ? ', and redirects are not followed' : ''}`;
      return { cause, retryAfterMs: Number(answer.headers['retry-after']) * 1000 || 0 };
    } catch (error) {
      // A message may quote the URL.
      const { code, name } = error as NodeJS.ErrnoException;
      return { cause: typeof code === 'string' ? code : name };
    }
  }
}
