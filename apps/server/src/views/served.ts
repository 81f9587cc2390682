import type { Sql } from '@readback/platform';

/** Every running server listens for commits, and connects again when its database returns. */
export async function refuseIfServed(database: Sql): Promise<void> {
  const text = "select from pg_stat_activity where datname = current_database() and query like 'listen readback%'";
  if ((await database.query(text)).length > 0) throw new Error('a server is using the database: stop it first');
}
