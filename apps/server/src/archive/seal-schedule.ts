import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { Database } from '@readback/platform';
import { setTimeout } from 'node:timers/promises';
import { Counter, Gauge } from 'prom-client';
import { aliasCount } from '../ledger/append';
import { logFailure } from '../telemetry/log';
import { Metrics } from '../telemetry/metrics';
import { type Named, Sealer } from './sealer';

const SEAL_EVERY_MS = 3_000;
/** An idle workspace's bookmark is renewed this often, so that Kafka's retention does not pass it. */
const RENEW_EVERY_MS = 60 * 60_000;
/** A workspace that failed to seal is left alone for this long. */
const REST_MS = 15_000;

/** Seals every few seconds, and once more when the process stops. */
@Injectable()
export class SealSchedule implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly stop = new AbortController();
  private running?: Promise<void>;
  private readonly restingUntil = new Map<number, number>();
  private readonly unsealed: Gauge;
  private readonly failures: Counter;

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    { registry }: Metrics,
  ) {
    const registers = [registry];
    this.unsealed = new Gauge({
      name: 'readback_unsealed_entries',
      help: 'Entries that the last round of sealing found outside the archive',
      registers,
    });
    this.failures = new Counter({ name: 'readback_seal_failures_total', help: 'Seals that failed', registers });
  }

  onApplicationBootstrap(): void {
    this.running = this.run();
  }

  async onApplicationShutdown(): Promise<void> {
    this.stop.abort();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stop;
    for (let renewAt = 0; !signal.aborted; await setTimeout(SEAL_EVERY_MS, undefined, { signal }).catch(() => {})) {
      const renew = performance.now() >= renewAt;
      if ((await this.round(renew)) && renew) renewAt = performance.now() + RENEW_EVERY_MS;
    }
    this.restingUntil.clear();
    await this.round(false);
  }

  /** Whether the workspaces could be listed. */
  private async round(everyWorkspace: boolean): Promise<boolean> {
    const due = await this.database
      .query<Named & { unsealed: number }>(
        `select w.name as workspace, w.id as ws, w.size - coalesce(s.size, 0) as unsealed
         from workspaces w left join seals s on s.ws = w.id
         where $1 or s.ws is null or w.size <> s.size or ${aliasCount('w.id')} <> s.aliases order by random()`,
        [everyWorkspace],
      )
      .catch((error: unknown) => this.failed(error));
    if (!due) return false;
    this.unsealed.set(due.reduce((sum, { unsealed }) => sum + unsealed, 0));
    // One at a time, so that a receipt's seal never waits behind a whole round. The random order spreads projectors out.
    for (const named of due) {
      if ((this.restingUntil.get(named.ws) ?? 0) > performance.now()) continue;
      await this.sealer.seal(named).catch((error: unknown) => {
        this.restingUntil.set(named.ws, performance.now() + REST_MS);
        this.failed(error, named.workspace);
      });
    }
    return true;
  }

  private failed(error: unknown, workspace = 'any workspace'): undefined {
    this.failures.inc();
    logFailure(`could not seal ${workspace}`, error);
  }
}
