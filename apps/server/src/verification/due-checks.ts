import { Injectable } from '@nestjs/common';
import type { CheckChange, DueCheck } from '@readback/domain';
import { Database, type Sql } from '@readback/platform';
import { Projector } from '../projector/projector';
import { numbers } from '../schema/keys';

/** What a worker needs in order to make one read and record it. */
export interface Task extends DueCheck {
  claim: string;
  run?: string;
}

export interface Lease {
  workspace: string;
  ws: number;
  pos: number;
  key: string;
  task: Task;
  /** Changes whenever the view changes the task. */
  version: number;
  /** This one included. */
  attempts: number;
  /** Why the last recorded read was inconclusive. */
  lastReason: string | null;
}

/** How a lease ends: with the time of the next read, or with none. */
export interface Release {
  lease: Lease;
  nextAt?: number;
  lastReason: string | null;
}

/** A capability's name as a column holds it. */
export const laneName = (capability: string): string => JSON.stringify(capability);

// `workspace || ''` keeps a look-up on the primary key, whatever the statistics say.

/** Makes the due checks follow a fold's changes. `version` is a number that only grows, such as the ledger's size. */
async function storeChecks(
  transaction: Sql,
  workspace: string,
  version: number,
  changes: CheckChange[],
): Promise<void> {
  const done = changes.filter(({ due }) => !due);
  const wanted = changes.flatMap(({ subject, key, due }) => {
    if (!due) return [];
    const task: Task = { ...due, claim: subject.id, run: subject.event.run };
    return {
      pos: subject.pos,
      key,
      capability: laneName(due.check.capability),
      task: JSON.stringify(task),
      at: Math.ceil(due.notBefore),
    };
  });
  if (done.length > 0) {
    await transaction.query(
      `delete from checks where pos = any($2) and workspace || '' = $1 and pos || key = any($3)`,
      [
        workspace,
        numbers(done.map(({ subject }) => subject.pos)),
        `{${done.map(({ subject, key }) => `${subject.pos}${key}`).join()}}`,
      ],
    );
  }
  if (wanted.length === 0) return;
  await transaction.query(
    `insert into checks (workspace, version, pos, key, capability, task, not_before, next_at)
     select $1, $3, pos, key, capability, task, at, at from json_to_recordset($2) given (pos bigint, key text, capability text, task text, at bigint)
     on conflict (pos, workspace, key) do update set task = excluded.task, version = excluded.version, not_before = excluded.not_before,
       next_at = excluded.next_at, last_reason = case when checks.not_before = excluded.not_before then checks.last_reason end,
       leased_until = case when checks.not_before = excluded.not_before then checks.leased_until else 0 end`,
    [workspace, JSON.stringify(wanted), version],
  );
}

/** The queue of reads. A lease that its worker never ends runs out, and another worker takes the read. */
@Injectable()
export class DueChecks {
  constructor(
    private readonly database: Database,
    projector: Projector,
  ) {
    projector.add((transaction, { workspace, entries, changes }) =>
      storeChecks(transaction, workspace, entries.at(-1)!.seq, changes.checks),
    );
  }

  /** Each workspace and capability that has a read to make, with the time of its first. */
  async lanes(): Promise<{ workspace: string; capability: string; nextAt: number }[]> {
    const first = 'select workspace, capability, next_at from checks';
    const order = 'order by workspace, capability, next_at limit 1';
    const rows = await this.database.query<{ workspace: string; capability: string; next_at: number }>(
      `with recursive lane as (
         (${first} ${order})
         union all select next.* from lane, lateral (${first} where (workspace, capability) > (lane.workspace, lane.capability) ${order}) next
       ) select * from lane`,
    );
    return rows.map(({ workspace, capability, next_at }) => ({
      workspace,
      capability: JSON.parse(capability) as string,
      nextAt: next_at,
    }));
  }

  async lease(workspace: string, capability: string, count: number, forMs: number): Promise<Lease[]> {
    // A lease that a crash forgets only costs a read, so it does not wait for the disk.
    const rows = await this.database.query<Omit<Lease, 'task'> & { task: string }>(
      `update checks set leased_until = $4, next_at = $4, attempts = attempts + 1 where ctid = any(array(
         select ctid from checks where workspace = $1 and capability = $2 and next_at <= $3 and leased_until <= $3
         order by next_at limit $5 for update skip locked
       )) and (select set_config('synchronous_commit', 'off', true)) is not null
       returning workspace, (select id from workspaces where name = $1) as ws, pos, key, task, version, attempts, last_reason as "lastReason"`,
      [workspace, laneName(capability), Date.now(), Date.now() + forMs, count],
    );
    return rows.map((row) => ({ ...row, task: JSON.parse(row.task) as Task }));
  }

  /** Ends leases of one workspace. Where the view has changed a task meanwhile, the view's schedule stands. */
  async release(workspace: string, releases: Release[]): Promise<void> {
    const rows = releases.map(({ lease: { pos, key, version }, nextAt, lastReason }) => ({
      pos,
      key,
      version,
      at: nextAt && Math.ceil(nextAt),
      reason: lastReason,
    }));
    // Rows that the projector holds are skipped, so that the two never deadlock; their leases run out instead.
    const given = `select given.*, c.ctid as row from json_to_recordset($2) given (pos bigint, key text, version bigint, at bigint, reason text),
      lateral (select ctid from checks where pos = given.pos and workspace || '' = $1 and key = given.key for update skip locked) c`;
    await this.database.query(
      `with given as (${given}),
       ended as (delete from checks c using given where c.ctid = given.row and c.ctid = any(array(select row from given)) and given.at is null and c.version = given.version)
       update checks c set leased_until = 0, last_reason = given.reason, next_at = case when c.version = given.version then given.at else c.not_before end
       from given where c.ctid = given.row and c.ctid = any(array(select row from given)) and (given.at is not null or c.version <> given.version)`,
      [workspace, JSON.stringify(rows)],
    );
  }
}
