import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { messageOf, ReadbackError } from '@readback/contracts';
import { FOLD_VERSION, RunCache } from '@readback/domain';
import { Database, Listener } from '@readback/platform';
import { LRUCache } from 'lru-cache';
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { logFailure } from '../telemetry/log';
import { plain } from '../schema/keys';
import { Commits } from '../views/commits';
import { compareStep } from './compare';
import { sweep } from './discard';
import { endJob, type Job, JOBS_CHANNEL, Overtaken, selectJobs } from './job';
import { Rebuilds } from './rebuilds';
import { Refolding } from './refolding';
import { catchUp } from './swap';
import { Turn } from './turn';

/** A job whose worker has been silent for this long goes to any other. */
const LEASE = '5 seconds';
const POLL_MS = 1_000;
const UPGRADE_CHECK_MS = 60_000;
const CACHED_RUN_BYTES = 48 * 1024 * 1024;
const CACHED_JOBS = 16;

const isOutage = (error: unknown) => error instanceof ReadbackError && error.code === 'unavailable';

/** Runs replays and rebuilds, one at a time in each projector process, and deletes the rows of discarded views. */
@Injectable()
export class JobWorker implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly id = randomUUID();
  private readonly runs = new RunCache(CACHED_RUN_BYTES);
  /** By view, between turns. */
  private readonly refoldings = new LRUCache<number, Refolding>({ max: CACHED_JOBS });
  private readonly listener: Listener;
  private rest = new AbortController();
  private stopping = false;
  private upgradeCheckAt = 0;
  private running?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly rebuilds: Rebuilds,
    private readonly commits: Commits,
  ) {
    const wake = () => this.rest.abort();
    this.listener = new Listener(database.url, JOBS_CHANNEL, wake, wake);
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.listener.start();
    this.running = this.run();
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    this.rest.abort();
    await Promise.all([this.running, this.listener.close()]);
  }

  private async run(): Promise<void> {
    while (!this.stopping) {
      const { signal } = (this.rest = new AbortController());
      const busy = await this.round().catch((error: unknown) => {
        if (!isOutage(error)) logFailure('could not run replays', error);
      });
      if (!busy) await setTimeout(POLL_MS, undefined, { signal }).catch(() => {});
    }
  }

  /** False if there was nothing to do. */
  private async round(): Promise<boolean> {
    if (performance.now() >= this.upgradeCheckAt) {
      await this.upgrade();
      this.upgradeCheckAt = performance.now() + UPGRADE_CHECK_MS;
    }
    const job = await this.lease();
    if (job)
      await Turn.take(this.commits, (turn) => this.work(job, turn)).catch((error: unknown) => this.failed(job, error));
    else this.runs.clear();
    const swept = await Turn.take(this.commits, async (turn) => {
      while (await sweep(this.database)) if (!(await turn.goesOn())) return true;
      return false;
    });
    return swept || job !== undefined;
  }

  /** A view must not be begun by one fold and ended by another. */
  private async upgrade(): Promise<void> {
    for (const { view } of await selectJobs(this.database, `j.status = 'running' and v.fold_version < $1`, [
      FOLD_VERSION,
    ]))
      await endJob(this.database, view, 'the server was upgraded meanwhile; start it again');
    await this.rebuilds.startOutdated();
  }

  /** Workspaces take turns, and within a workspace its jobs do. */
  private async lease(): Promise<Job | undefined> {
    const [leased] = await this.database.query<{ view: number }>(
      `update jobs set worker = $1, heard_at = now() where view = (
         select j.view from jobs j join views v on v.id = j.view
         where j.status = 'running' and v.fold_version = $2 and (j.worker = $1 or j.heard_at < now() - interval '${LEASE}')
         order by (select max(heard_at) from jobs own join views on id = own.view where workspace = v.workspace), j.heard_at
         limit 1 for update of j skip locked
       ) returning view`,
      [this.id, FOLD_VERSION],
    );
    return leased && (await selectJobs(this.database, 'j.view = $1', [leased.view]))[0];
  }

  private async work(job: Job, turn: Turn): Promise<void> {
    if (job.name !== null && job.size === job.total) {
      for (let state = job; state.status === 'running' && (await turn.goesOn());)
        state = await this.database.transaction((transaction) => compareStep(transaction, state));
      return;
    }
    const kept = this.refoldings.get(job.view);
    this.refoldings.delete(job.view);
    const refolding = kept?.size === job.size ? kept : await Refolding.open(this.database, job, this.runs);
    if (job.name === null) await catchUp(this.database, job, refolding, turn);
    else await refolding.advance(job.total, turn);
    this.refoldings.set(job.view, refolding);
  }

  private async failed({ view }: Job, error: unknown): Promise<void> {
    if (error instanceof Overtaken) return;
    if (isOutage(error)) throw error;
    logFailure('a replay or rebuild failed', error);
    await endJob(this.database, view, plain(messageOf(error)));
  }
}
