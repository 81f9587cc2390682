import type { Database, Sql } from '@readback/platform';

/** Every table that holds rows of a view. */
const VIEW_TABLES = ['claims', 'grades', 'watches', 'links', 'differences', 'rebuilt_checks'];

/** How long a discarded view keeps its rows, so that the requests that were reading it finish. */
const GRACE = '2 minutes';
const SWEPT_ROWS = 5_000;

/** Takes a view out of use. Its rows are deleted later. */
export async function discardView(transaction: Sql, view: number): Promise<void> {
  await transaction.query('delete from jobs where view = $1', [view]);
  await transaction.query('delete from views where id = $1', [view]);
  await transaction.query('insert into discarded_views (view) values ($1) on conflict do nothing', [view]);
}

/** Deletes some rows of a discarded view. False if there was nothing to do. */
export async function sweep(database: Database): Promise<boolean> {
  const due = `select view from discarded_views where discarded_at < now() - interval '${GRACE}' order by view limit 1`;
  if ((await database.query(due)).length === 0) return false;
  return database.transaction(async (transaction) => {
    const [found] = await transaction.query<{ view: number }>(`${due} for update skip locked`);
    if (!found) return false;
    for (const table of VIEW_TABLES) {
      const text = `delete from ${table} where ctid = any(array(select ctid from ${table} where view = $1 limit ${SWEPT_ROWS})) returning 1`;
      if ((await transaction.query(text, [found.view])).length === SWEPT_ROWS) return true;
    }
    await transaction.query('delete from discarded_views where view = $1', [found.view]);
    return true;
  });
}
