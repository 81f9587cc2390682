import { Injectable } from '@nestjs/common';
import { type Rebuild, ReadbackError } from '@readback/contracts';
import { FOLD_VERSION } from '@readback/domain';
import { Database, type Sql } from '@readback/platform';
import { discardView } from './discard';
import { createJob, type Job, lockJobs, progressOf, selectJobs } from './job';

const latest = async (sql: Sql, workspace: string): Promise<Job | undefined> =>
  (await selectJobs(sql, 'v.workspace = $1 and v.name is null order by j.view desc limit 1', [workspace]))[0];

@Injectable()
export class Rebuilds {
  constructor(private readonly database: Database) {}

  /** Starts a rebuild, unless one is under way. */
  start(workspace: string): Promise<Rebuild> {
    return this.database.transaction(async (transaction) => {
      await lockJobs(transaction, workspace);
      const last = await latest(transaction, workspace);
      if (last?.status === 'running') return progressOf(last);
      if (last?.status === 'failed') await discardView(transaction, last.view);
      return progressOf(await createJob(transaction, { workspace }));
    });
  }

  async get(workspace: string): Promise<Rebuild> {
    const job = await latest(this.database, workspace);
    if (!job) throw new ReadbackError('not_found', 'this workspace was never rebuilt');
    return progressOf(job);
  }

  /** Starts a rebuild of each live view that older code folded, unless this code has tried that and failed. */
  async startOutdated(): Promise<void> {
    const outdated = await this.database.query<{ name: string }>(
      `select w.name from workspaces w join views live on live.id = w.view where live.fold_version < $1 and not exists (
         select from views v join jobs j on j.view = v.id
         where v.workspace = w.name and v.name is null and v.fold_version >= $1 and j.status <> 'finished'
       )`,
      [FOLD_VERSION],
    );
    for (const { name } of outdated) await this.start(name);
  }
}
