import { FOLD_VERSION, type Head } from '@readback/domain';
import type { Sql } from '@readback/platform';

export interface WorkspaceRow extends Head {
  ws: number;
  view: number;
}

/** Takes the workspace's row lock, which fences off every other projector until the transaction ends. */
export async function lockWorkspace(transaction: Sql, name: string): Promise<WorkspaceRow | undefined> {
  const text = 'select id as ws, view, size, peaks, watermark from workspaces where name = $1 for no key update';
  return (await transaction.query<WorkspaceRow>(text, [name]))[0];
}

/** Makes an empty workspace with its live view, unless another transaction has, and locks it. */
export async function createWorkspace(transaction: Sql, name: string): Promise<WorkspaceRow> {
  await transaction.query(
    `with made as (
       insert into workspaces (name, view) values ($1, nextval(pg_get_serial_sequence('views', 'id'))) on conflict do nothing returning view
     )
     insert into views (id, workspace, fold_version) select view, $1, $2 from made`,
    [name, FOLD_VERSION],
  );
  return (await lockWorkspace(transaction, name))!;
}

/** A view is as old as the oldest code that folded into it, which in a rolling upgrade may come after a rebuild. */
export async function markFolded(transaction: Sql, view: number): Promise<void> {
  await transaction.query('update views set fold_version = $2 where id = $1 and fold_version > $2', [
    view,
    FOLD_VERSION,
  ]);
}
