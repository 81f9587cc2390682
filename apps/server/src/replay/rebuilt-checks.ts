import type { CheckChange } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { laneName, type Task } from '../verification/due-checks';

/** Follows a rebuild's due checks in a table that no verifier reads, so that nothing is read for what is past. */
export async function stageChecks(transaction: Sql, view: number, changes: CheckChange[]): Promise<void> {
  if (changes.length === 0) return;
  await transaction.query(
    `delete from rebuilt_checks where ctid = any(array(
       select c.ctid from json_to_recordset($2) given (pos bigint, key text),
       lateral (select ctid from rebuilt_checks where view = $1 and pos = given.pos and key = given.key offset 0) c
     ))`,
    [view, JSON.stringify(changes.map(({ subject, key }) => ({ pos: subject.pos, key })))],
  );
  const rows = changes.flatMap(({ subject: { pos, id, event }, key, due }) => {
    if (!due) return [];
    const task = JSON.stringify({ ...due, claim: id, run: event.run } satisfies Task);
    // A verifier ends a check that has its conclusive read and has expired, and that leaves no entry.
    const wantedUntil = due.open ? undefined : due.expiresAt;
    return [[view, pos, key, laneName(due.check.capability), task, Math.ceil(due.notBefore), wantedUntil]];
  });
  if (rows.length === 0) return;
  await transaction.query(
    `insert into rebuilt_checks (view, pos, key, capability, task, not_before, wanted_until)
     select * from unnest($1::integer[], $2::bigint[], $3::text[], $4::text[], $5::text[], $6::bigint[], $7::float8[])`,
    rows[0]!.map((_, column) => rows.map((row) => row[column])),
  );
}

/** Makes a rebuild's due checks the live ones. A check that both have keeps its lease, attempts and back-off. */
export async function adoptChecks(transaction: Sql, workspace: string, view: number): Promise<void> {
  await transaction.query(
    `delete from checks c where workspace = $1
     and not exists (select from rebuilt_checks r where r.view = $2 and r.pos = c.pos and r.key = c.key and r.task = c.task offset 0)`,
    [workspace, view],
  );
  // The version is one that no lease holds, since the projector's are seqs.
  await transaction.query(
    `with staged as (delete from rebuilt_checks where view = $2 returning *)
     insert into checks (workspace, version, pos, key, capability, task, not_before, next_at)
     select $1, -view, pos, key, capability, task, not_before, not_before from staged
     where wanted_until is null or wanted_until >= $3 on conflict do nothing`,
    [workspace, view, Date.now()],
  );
}
