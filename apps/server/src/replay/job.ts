import { type ControlDefinition, isoTime, type Rebuild } from '@readback/contracts';
import { FOLD_VERSION } from '@readback/domain';
import type { Sql } from '@readback/platform';

/** A replay or, without a name, a rebuild. */
export interface Job {
  view: number;
  workspace: string;
  ws: number;
  name: string | null;
  status: Rebuild['status'];
  fold_version: number;
  /** How many entries are folded, and how many there are to fold. A rebuild's total grows with the ledger. */
  size: number;
  total: number;
  watermark: number;
  /** The JSON of the moment as it was asked for, and of the controls. */
  request: string;
  controls: string;
  /** The JSON of the ids that no recorded control has. */
  new_controls: string;
  started_by: string | null;
  started_at: number;
  finished_at: number | null;
  error: string | null;
  /** The claims before this pos are compared. */
  compared: number;
  difference_count: number;
  unread_count: number;
}

export interface NewJob {
  workspace: string;
  replay?: Pick<Job, 'name' | 'total' | 'watermark' | 'request' | 'controls' | 'new_controls' | 'started_by'> & {
    moment: number;
  };
}

export const JOBS_CHANNEL = 'readback_jobs';
const JOBS_LOCK = 7411;

/** Another worker has moved the job on, or it was dropped. */
export class Overtaken extends Error {}

/** `where` may read `jobs j` and `views v`. */
export const selectJobs = (sql: Sql, where: string, values: unknown[]): Promise<Job[]> =>
  sql.query<Job>(
    `select j.*, v.workspace, v.name, v.fold_version, v.size, v.watermark, coalesce(v.target, w.size) as total, w.id as ws
     from jobs j join views v on v.id = j.view join workspaces w on w.name = v.workspace where ${where}`,
    values,
  );

/** Makes those who start a workspace's jobs take turns, until the transaction ends. It does not hold up ingest. */
export async function lockJobs(transaction: Sql, workspace: string): Promise<void> {
  await transaction.query(`select pg_advisory_xact_lock(${JOBS_LOCK}, hashtext($1))`, [workspace]);
}

export async function createJob(transaction: Sql, { workspace, replay }: NewJob): Promise<Job> {
  const {
    name,
    total,
    watermark = 0,
    moment,
    request = '{}',
    controls = '[]',
    new_controls = '[]',
    started_by,
  } = replay ?? {};
  const [made] = await transaction.query<{ view: number }>(
    `with made as (
       insert into views (workspace, fold_version, name, target, watermark, moment) values ($1, $2, $3, $4, $5, $6) returning id
     )
     insert into jobs (view, request, controls, new_controls, started_by, started_at) select id, $7, $8, $9, $10, $11 from made
     returning view, pg_notify('${JOBS_CHANNEL}', '')`,
    [workspace, FOLD_VERSION, name, total, watermark, moment, request, controls, new_controls, started_by, Date.now()],
  );
  return (await selectJobs(transaction, 'j.view = $1', [made!.view]))[0]!;
}

/**
 * Opens every write of a job: locks it, renews the worker's lease, and throws unless it stands where `job` says.
 * So no step is stored twice, whatever became of the lease.
 */
export async function holdJob(transaction: Sql, job: Pick<Job, 'view' | 'size' | 'compared'>): Promise<void> {
  await transaction.query('update jobs set heard_at = clock_timestamp() where view = $1', [job.view]);
  const text = `select from jobs j join views v on v.id = j.view
    where j.view = $1 and j.status = 'running' and v.size = $2 and j.compared = $3`;
  if ((await transaction.query(text, [job.view, job.size, job.compared])).length === 0) throw new Overtaken();
}

/** Finishes a job or, given a reason, fails it. */
export async function endJob(sql: Sql, view: number, error?: string): Promise<void> {
  await sql.query(`update jobs set status = $2, finished_at = $3, error = $4 where view = $1 and status = 'running'`, [
    view,
    error === undefined ? 'finished' : 'failed',
    Date.now(),
    error,
  ]);
}

export const controlsOf = (job: Job): ControlDefinition[] => JSON.parse(job.controls) as ControlDefinition[];

export const progressOf = (job: Job): Rebuild => ({
  status: job.status,
  progress: { done: job.size, total: job.total },
  started_at: isoTime(job.started_at),
  finished_at: job.finished_at === null ? undefined : isoTime(job.finished_at),
  error: job.error ?? undefined,
});
