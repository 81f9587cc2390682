import { Injectable } from '@nestjs/common';
import type { Alert, Status } from '@readback/contracts';
import type { GradeChange } from '@readback/domain';
import { Database, type Sql } from '@readback/platform';
import type { Projected } from '../../projector/projection';
import { Projector } from '../../projector/projector';
import { numbers } from '../../schema/keys';
import { gradedClaims } from '../graded-claims';
import { Endpoints } from './endpoints';

/** One alert for one endpoint. */
export interface Letter {
  seq: number;
  pos: number;
  /** This one included. */
  attempts: number;
  body: string;
}

const INSERTED_ALERTS = 200;

/** The changes by which claims entered one of some statuses. The view holds the batch already, so its borders play no part. */
async function entering(sql: Sql, view: number, grades: GradeChange[], statuses: Set<Status>) {
  const listed = grades.filter(({ grade }) => statuses.has(grade.status));
  if (listed.length === 0) return [];
  const rows = await sql.query<{ previous: Status | null }>(
    `select (select status from grades where view = $1 and pos = k.pos and seq < k.seq order by seq desc limit 1) as previous
     from unnest($2::bigint[], $3::bigint[]) with ordinality k (pos, seq, at) order by at`,
    [view, numbers(listed.map(({ subject }) => subject.pos)), numbers(listed.map(({ seq }) => seq))],
  );
  return listed
    .map((change, at) => ({ ...change, previous: rows[at]!.previous ?? undefined }))
    .filter(({ grade, previous }) => grade.status !== previous);
}

/** Alerts are written with the grades that cause them, and kept until their endpoint has taken them. */
@Injectable()
export class Outbox {
  constructor(
    private readonly database: Database,
    private readonly endpoints: Endpoints,
    projector: Projector,
  ) {
    projector.add((transaction, batch) => this.write(transaction, batch));
  }

  /** Takes due alerts out of other workers' sight for a time. Those that are not settled by then fall due again. */
  lease(endpoint: string, count: number, forMs: number): Promise<Letter[]> {
    return this.database.query<Letter>(
      `update alerts set next_at = $3, attempts = attempts + 1 where ctid = any(array(
         select ctid from alerts where endpoint = $1 and next_at <= $2 order by next_at, seq, pos limit $4 for update skip locked
       )) returning seq, pos, attempts, body`,
      [endpoint, Date.now(), Date.now() + forMs, count],
    );
  }

  /** Ends a lease: for good, or until `retryAt`. */
  async settle(endpoint: string, { seq, pos }: Letter, retryAt?: number): Promise<void> {
    const one = 'where endpoint = $1 and seq = $2 and pos = $3';
    await (retryAt === undefined
      ? this.database.query(`delete from alerts ${one}`, [endpoint, seq, pos])
      : this.database.query(`update alerts set next_at = $4 ${one}`, [endpoint, seq, pos, Math.ceil(retryAt)]));
  }

  /** How many alerts wait for an endpoint that is not among these. */
  async orphans(endpoints: string[]): Promise<number> {
    const text = 'select count(*) from alerts where endpoint <> all($1::text[])';
    return (await this.database.query<{ count: number }>(text, [endpoints]))[0]!.count;
  }

  private async write(transaction: Sql, { workspace, view, changes, past }: Projected): Promise<void> {
    const endpoints = this.endpoints.all.filter((endpoint) => endpoint.workspace === workspace);
    if (past || endpoints.length === 0) return;
    const statuses = new Set(endpoints.flatMap(({ status }) => status));
    const entered = await entering(transaction, view, changes.grades, statuses);
    for (let start = 0; start < entered.length; start += INSERTED_ALERTS) {
      const part = entered.slice(start, start + INSERTED_ALERTS);
      const rows = (await gradedClaims(transaction, workspace, part)).map((data, at) => {
        const alert: Alert = { type: `claim.${data.status}`, timestamp: data.graded_at, workspace, data };
        const to = endpoints.filter(({ status }) => status.includes(data.status)).map(({ key }) => key);
        return { endpoints: to, seq: data.graded_seq, pos: part[at]!.subject.pos, body: JSON.stringify(alert) };
      });
      await transaction.query(
        `insert into alerts (endpoint, seq, pos, next_at, body) select unnest(endpoints), seq, pos, $2, body
         from json_to_recordset($1) given (endpoints text[], seq bigint, pos bigint, body text) on conflict do nothing`,
        [JSON.stringify(rows), Date.now()],
      );
    }
  }
}
