import { Injectable } from '@nestjs/common';
import {
  type AnswerOf,
  type BodyOf,
  type Difference,
  isoTime,
  type QueryOf,
  ReadbackError,
  type Replay,
  type replayRoutes,
  type ReplaySummary,
} from '@readback/contracts';
import { type Publisher, ref } from '@readback/domain';
import { Database, type Sql } from '@readback/platform';
import { canonical } from '@readback/proof';
import { checkControls } from '../definitions/definitions';
import { Ledger } from '../ledger/ledger';
import { plain } from '../schema/keys';
import { Moments } from '../moments/moments';
import { discardView } from './discard';
import { controlsOf, createJob, type Job, lockJobs, progressOf, selectJobs } from './job';

type Routes = typeof replayRoutes;
type Paging = QueryOf<Routes['get']>;

/** Each is as large as the live view. */
const MAX_VIEWS = 32;
const FIRST_PAGE: Paging = { limit: 100 };

const starterOf = ({ role, publisher }: Publisher) => JSON.stringify([role, publisher]);

function summaryOf(job: Job): ReplaySummary {
  const { difference_count, unread_count } = job;
  return {
    name: job.name!,
    as_of_seq: job.total - 1,
    watermark: isoTime(job.watermark),
    controls: controlsOf(job).map(({ id }) => id),
    new_controls: JSON.parse(job.new_controls) as string[],
    ...progressOf(job),
    ...(job.status === 'finished' && { difference_count, unread_count }),
  };
}

function startOf(cursor = '0'): number {
  if (!/^\d{1,9}$/.test(cursor)) throw new ReadbackError('invalid_request', "cursor: must be the last page's next");
  return Number(cursor);
}

const named = async (sql: Sql, workspace: string, name: string): Promise<Job | undefined> =>
  (await selectJobs(sql, 'v.workspace = $1 and v.name = $2', [workspace, plain(name)]))[0];

function found(job: Job | undefined): Job {
  if (!job) throw new ReadbackError('not_found', 'no replay has this name');
  return job;
}

/** A workspace's named views. A projector process does the folding. */
@Injectable()
export class Replays {
  constructor(
    private readonly database: Database,
    private readonly moments: Moments,
  ) {}

  async start(by: Publisher, { name, controls, ...asOf }: BodyOf<Routes['start']>): Promise<Replay> {
    checkControls(controls);
    const { workspace } = by;
    const { ws, seq, time, completeness } = await this.moments.of(workspace, asOf);
    const ids = new Set(controls.map(({ id }) => id));
    const refs = [...ids].map((id) => ref.definition('control', id));
    for await (const entries of new Ledger(this.database, ws).referring<'definition'>(refs, seq + 1))
      entries.forEach(({ event }) => ids.delete(event.id));
    const replay = {
      name,
      total: seq + 1,
      moment: time,
      // The entry after `as_of_seq` may share its time.
      watermark: Math.min(
        Date.parse(completeness.watermark),
        Math.floor(time) - (asOf.as_of_seq === undefined ? 0 : 1),
      ),
      request: canonical(asOf),
      controls: canonical(controls),
      new_controls: JSON.stringify([...ids]),
      started_by: starterOf(by),
    };
    const job = await this.database.transaction(async (transaction) => {
      await lockJobs(transaction, workspace);
      const known = await named(transaction, workspace, name);
      if (known) {
        const repeats = known.request === replay.request && known.controls === replay.controls;
        // A finished replay of "now" is no answer to the same request once the ledger has grown.
        if (repeats && (known.status === 'running' || (known.status === 'finished' && known.total === replay.total)))
          return known;
        throw new ReadbackError('conflict', `name: there is a replay ${name} already; drop it or choose another name`);
      }
      const views = await transaction.query('select from views where workspace = $1 and name is not null', [workspace]);
      if (views.length >= MAX_VIEWS)
        throw new ReadbackError('conflict', `a workspace keeps at most ${MAX_VIEWS} replays; drop one first`);
      return createJob(transaction, { workspace, replay });
    });
    return this.present(job, FIRST_PAGE);
  }

  async list(workspace: string, { limit, cursor }: Paging): Promise<AnswerOf<Routes['list']>> {
    const where = 'v.workspace = $1 and v.name is not null and j.view >= $2 order by j.view';
    const jobs = await selectJobs(this.database, where, [workspace, startOf(cursor)]);
    return { items: jobs.slice(0, limit).map(summaryOf), next: jobs[limit]?.view.toString() ?? null };
  }

  async get(workspace: string, name: string, paging: Paging): Promise<Replay> {
    return this.present(found(await named(this.database, workspace, name)), paging);
  }

  async drop(by: Publisher, name: string): Promise<ReplaySummary> {
    const job = found(await named(this.database, by.workspace, name));
    if (by.role !== 'admin' && job.started_by !== starterOf(by))
      throw new ReadbackError('forbidden', 'only an admin drops a replay that somebody else started');
    await this.database.transaction((transaction) => discardView(transaction, job.view));
    return summaryOf(job);
  }

  private async present(job: Job, { limit, cursor }: Paging): Promise<Replay> {
    const start = startOf(cursor);
    if (job.status !== 'finished') return summaryOf(job);
    const rows = await this.database.query<{ difference: string }>(
      'select difference from differences where view = $1 and ordinal >= $2 order by ordinal limit $3',
      [job.view, start, limit],
    );
    return {
      ...summaryOf(job),
      differences: rows.map(({ difference }) => JSON.parse(difference) as Difference),
      next: start + limit < job.difference_count ? String(start + limit) : null,
    };
  }
}
