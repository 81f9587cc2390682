import type { JsonObject } from '@readback/contracts';
import type { Bounds, Consumer, Database, Sql } from '@readback/platform';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { log } from '../../telemetry/log';
import { feedOf } from '../feed';
import { pinAll } from './pins';

const POLL_MS = 100;
/** A catch-up that gets no further for this long gives up, with the cause. */
const STALL_MS = 120_000;

/** The ledger holds the workspace's records before `offset`, and no others. */
const bookmark = z.object({ stream: z.string(), partition: z.int(), offset: z.int(), watermark: z.int() });

export async function bookmarkOf(sql: Sql, workspace: string): Promise<JsonObject | undefined> {
  const [found] = await sql.query<z.output<typeof bookmark>>(
    `select (select name from streams order by number desc limit 1) as stream,
       pin.partition, greatest(position.next, pin.restored_to, 0) as offset, w.watermark
     from workspaces w join stream_pins pin on pin.workspace = w.name left join stream_positions position using (partition)
     where w.name = $1`,
    [workspace],
  );
  return found;
}

/** Sets a restored database to read the whole log again, passing over what each bookmark covers. Safe to run again. */
export async function rewind(
  transaction: Sql,
  bookmarks: Map<string, JsonObject | undefined>,
  bounds: Bounds[],
): Promise<void> {
  const feed = await feedOf(transaction);
  for (const [workspace, stored] of bookmarks) {
    const mark = stored && bookmark.parse(stored);
    // Every record of this log came after a ledger that another stream fed.
    if (!mark || mark.stream !== feed) continue;
    const { partition, offset, watermark } = mark;
    const { low, high } = bounds[partition] ?? { low: 0, high: -1 };
    if (offset > high) {
      throw new Error(
        `the archive of ${workspace} reaches offset ${offset} of partition ${partition}, which the topic no longer does: ` +
          'restore into an empty database with a new KAFKA_TOPIC',
      );
    }
    if (offset < low) {
      const lacking = { workspace, partition, from: offset, to: low - 1 };
      log.warn(lacking, 'Kafka has deleted records since this archive was sealed: any of its own among them are lost');
    }
    // Ticks leave no entry, so only the bookmark knows the floor under the next recorded_at.
    await transaction.query(
      `with pinned as (
         insert into stream_pins as pin values ($1, $2, $3) on conflict (workspace)
         do update set partition = $2, restored_to = $3 where pin.restored_to is null returning workspace
       )
       update workspaces set watermark = $4 where name in (select workspace from pinned)`,
      [workspace, partition, offset, watermark],
    );
  }
  await transaction.query(
    `insert into stream_positions select number - 1, low from unnest($1::bigint[]) with ordinality as bounds (low, number)
     on conflict do nothing`,
    [bounds.map(({ low }) => low)],
  );
}

/** Resolves when the consumer has brought every partition to the end that `bounds` give it. */
export async function drain(database: Database, consumer: Consumer, bounds: Bounds[]): Promise<void> {
  for (let [least, since] = [Infinity, Date.now()]; ; await sleep(POLL_MS)) {
    const positions = await database.query<{ partition: number; next: number }>('select * from stream_positions');
    const left = positions.reduce(
      (sum, { partition, next }) => sum + Math.max(0, (bounds[partition]?.high ?? 0) - next),
      0,
    );
    if (left === 0) return pinAll(database, bounds.length);
    if (left < least) [least, since] = [left, Date.now()];
    if (Date.now() - since < STALL_MS) continue;
    consumer.check();
    throw new Error(`${left} records of the log are not being projected`);
  }
}
