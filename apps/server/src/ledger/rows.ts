import { authorityOf, type Entry, type EntryRole, type EventOf, type EventType, isoTime } from '@readback/contracts';
import type { Recorded, Stored } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { numbers } from '../schema/keys';

export interface EntryRow {
  seq: number;
  recorded_at: number;
  id: string;
  publisher: string;
  role: EntryRole;
  /** Null if the event is large: `withEvents` reads it. */
  event: string | null;
  bytes: number;
}

const INLINE_BYTES = 4_096;
const PAGE_BYTES = 2 * 1024 * 1024;

/** The columns of an EntryRow, from `entries e`. */
export const ENTRY_COLUMNS = `e.seq, e.recorded_at, encode(e.id, 'hex') as id, e.publisher, e.role, octet_length(e.event) as bytes,
  case when octet_length(e.event) <= ${INLINE_BYTES} then e.event end as event`;

/** One entry for each row of the enclosing query, by primary key whatever the statistics say. */
export const entryAt = (ws: string, seq: string): string =>
  `lateral (select * from entries where ws = ${ws} and seq = ${seq} order by seq limit 1) e`;

/** The rows as entries, in pages of bounded size. */
export async function* withEvents<T extends EventType = EventType>(
  sql: Sql,
  ws: number,
  rows: EntryRow[],
): AsyncGenerator<Stored<T>[]> {
  for (let start = 0, end = 0; start < rows.length; start = end) {
    for (let bytes = 0; end < rows.length && bytes < PAGE_BYTES; end++) bytes += rows[end]!.bytes;
    const page = rows.slice(start, end);
    const large = page.filter((row) => row.event === null).map((row) => row.seq);
    const texts =
      large.length === 0
        ? []
        : await sql.query<{ seq: number; event: string }>(
            `select e.seq, e.event from unnest($2::bigint[]) s, ${entryAt('$1', 's')}`,
            [ws, numbers(large)],
          );
    const bySeq = new Map(texts.map(({ seq, event }) => [seq, event]));
    yield page.map(({ seq, id, recorded_at, publisher, role, event }) => {
      const text = event ?? bySeq.get(seq)!;
      return { seq, id, recordedAt: recorded_at, publisher, role, event: JSON.parse(text) as EventOf<T>, text };
    });
  }
}

export async function collect<T>(pages: AsyncIterable<T[]>): Promise<T[]> {
  const items: T[][] = [];
  for await (const page of pages) items.push(page);
  return items.flat();
}

export const toEntry = <T extends EventType>(
  workspace: string,
  { seq, id, recordedAt, publisher, role, event }: Recorded<T>,
): Entry<T> => ({
  seq,
  id,
  recorded_at: isoTime(recordedAt),
  workspace,
  publisher,
  role,
  authority: authorityOf(role),
  event,
});
