import { type Completeness, type Page, ReadbackError } from '@readback/contracts';
import { z } from 'zod';

/** The state of one view that a request reads: fixed once, so that every statement of the request agrees. */
export interface Moment {
  workspace: string;
  ws: number;
  view: number;
  /** The last entry that counts. */
  seq: number;
  /** The time asked about, in milliseconds since 1970. */
  time: number;
  completeness: Completeness;
  /** From the cursor: the sort key of the last page's last item. */
  after?: number[];
}

const cursor = z.tuple([z.int().min(-1), z.number(), z.array(z.number()).min(1)]);

/** A cursor holds its moment, so that the pages of a list are stable under writes. */
export function readCursor(text: string): { seq: number; time: number; after: number[] } {
  try {
    const [seq, time, after] = cursor.parse(JSON.parse(Buffer.from(text, 'base64url').toString()));
    if (Number.isSafeInteger(after[0])) return { seq, time, after };
  } catch {
    // Refused below.
  }
  throw new ReadbackError('invalid_request', "cursor: must be the last page's next");
}

/** `last` is the sort key, an integer first, of the page's last item, if more may follow. */
export const pageOf = <T>({ seq, time, completeness }: Moment, items: T[], last: number[] | undefined): Page<T> => ({
  items,
  next: last ? Buffer.from(JSON.stringify([seq, time, last])).toString('base64url') : null,
  ...completeness,
});

/** A page from a statement that asked for one row more than `limit`. */
export const pageOfRows = <Row, T>(
  moment: Moment,
  rows: Row[],
  limit: number,
  keyOf: (row: Row) => number,
  itemOf: (row: Row) => T,
): Page<T> =>
  pageOf(moment, rows.slice(0, limit).map(itemOf), rows.length > limit ? [keyOf(rows[limit - 1]!)] : undefined);
