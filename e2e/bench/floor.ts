import { sha256 } from '@readback/proof';
import { finished } from 'node:stream/promises';
import pg from 'pg';
import { from } from 'pg-copy-streams';
import { timed } from './scenario';

const BATCH = 2_000;

/** Events a second of one connection's COPY into a table with unique indexes on seq, id and key, and an index on run. */
export async function measureFloor(databaseUrl: string, events: string[]): Promise<number> {
  const rows = events.map((text, seq) => {
    const { idempotency_key, run } = JSON.parse(text) as Record<string, string>;
    return `${seq}\t\\\\x${sha256(text)}\t${idempotency_key}\t${run}\t${text.replaceAll('\\', '\\\\')}\n`;
  });
  const batches = Array.from({ length: Math.ceil(rows.length / BATCH) }, (_, at) =>
    rows.slice(at * BATCH, (at + 1) * BATCH).join(''),
  );
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    await client.query(
      `create table floor (seq bigint primary key, id bytea unique, key text unique, run text, event text); create index on floor (run)`,
    );
    const seconds = await timed(async () => {
      for (const batch of batches) await finished(client.query(from('copy floor from stdin')).end(batch));
    });
    await client.query('drop table floor');
    return events.length / seconds;
  } finally {
    await client.end();
  }
}
