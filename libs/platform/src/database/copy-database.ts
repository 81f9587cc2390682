import { pipeline } from 'node:stream/promises';
import { from, to } from 'pg-copy-streams';
import type { Database } from './database';

/** In the order of their creation, which puts a table before those that refer to it. TypeORM's own is left out. */
const TABLES = `
  select quote_ident(relname) as name, string_agg(quote_ident(attname), ', ') as columns
  from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = ''
  where relkind = 'r' and relnamespace = current_schema()::regnamespace and relname <> 'migrations'
  group by c.oid, relname order by c.oid`;

const SEQUENCES = `
  select quote_ident(sequencename) as name, last_value from pg_sequences
  where schemaname = current_schema() and last_value is not null`;

/**
 * Replaces the few rows of a new database with those of `source`, in one transaction, and counts the rows. Both have the same
 * migrations, and nobody writes to either. COPY's text format lets the target be an older PostgreSQL.
 */
export function copyDatabase(source: Database, target: Database): Promise<number> {
  return source.transaction((reading) =>
    target.transaction(async (writing) => {
      const tables = await reading.query<{ name: string; columns: string }>(TABLES);
      for (const side of [reading, writing]) {
        side.takeTime();
        await side.query('set local idle_in_transaction_session_timeout = 0');
      }
      let rows = 0;
      for (const { name, columns } of tables) {
        if ((await writing.query(`select from ${name} limit 1`)).length > 0) await writing.query(`delete from ${name}`);
        const sink = writing.client.query(from(`copy ${name} (${columns}) from stdin`));
        await pipeline(reading.client.query(to(`copy ${name} (${columns}) to stdout`)), sink);
        await writing.query(`analyze ${name}`);
        rows += sink.rowCount;
      }
      for (const { name, last_value } of await reading.query<{ name: string; last_value: number }>(SEQUENCES))
        await writing.query('select setval($1, $2)', [name, last_value]);
      return rows;
    }),
  );
}
