import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { obtain, platformDraft } from '@readback/domain';
import { Database } from '@readback/platform';
import { setTimeout } from 'node:timers/promises';
import { logFailure } from '../telemetry/log';
import { Stream } from '../stream/stream';

const POLL_MS = 500;
const BATCH_QUESTIONS = 2_000;
/** A time-out that is on its way through the stream is sent again only after this long. */
const LEASE_MS = 5_000;

interface Overdue {
  workspace: string;
  id: string;
}

/**
 * Records the time-out of each open question whose deadline has passed. Deadlines are in the database, so a restart
 * loses none. A time-out has one id whoever sends it, and sequencing drops it if an answer came first.
 */
@Injectable()
export class Timeouts implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly stop = new AbortController();
  private running?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
  ) {}

  onApplicationBootstrap(): void {
    this.running = this.run(this.stop.signal);
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stop.abort();
    await this.running;
  }

  private async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const count = await this.sweep().catch((error: unknown) => logFailure('could not time questions out', error));
      if (count !== BATCH_QUESTIONS) await setTimeout(POLL_MS, undefined, { signal }).catch(() => {});
    }
  }

  private async sweep(): Promise<number> {
    const overdue = await this.database.query<Overdue>(
      `update questions q set due_at = $2 where ctid = any(array(
         select ctid from questions where closed_seq is null and due_at < $1 order by due_at limit $3 for update skip locked
       )) returning id, (select name from workspaces where id = q.ws) as workspace`,
      [Date.now(), Date.now() + LEASE_MS, BATCH_QUESTIONS],
    );
    const byWorkspace = new Map<string, string[]>();
    for (const { workspace, id } of overdue) obtain(byWorkspace, workspace, () => []).push(id);
    await Promise.all(
      [...byWorkspace].map(([workspace, ids]) => {
        const drafts = ids.map((question) => platformDraft(workspace, { type: 'question_timeout', question }));
        return this.stream.append(workspace, drafts, true);
      }),
    );
    return overdue.length;
  }
}
