import { finished } from 'node:stream/promises';
import type { ClientBase } from 'pg';
import { from } from 'pg-copy-streams';

export const COPY_NULL = '\\N';

/** A text with no NUL, tab or line break, such as JSON or a name, as a field of COPY's text format. */
export const copyField = (text: string): string => (text.includes('\\') ? text.replaceAll('\\', '\\\\') : text);

export interface Copying {
  /** The rows have left this process, so it may work while PostgreSQL takes them. */
  sent: Promise<void>;
  done: Promise<void>;
}

/** Sends rows, each ending in a line feed, to `table (columns)`. PostgreSQL takes one part while the next is made. */
export function copyInto(client: ClientBase, target: string, rows: string | Iterable<string>): Copying {
  const stream = client.query(from(`copy ${target} from stdin`));
  const done = finished(stream);
  const send = async () => {
    for (const part of typeof rows === 'string' ? [rows] : rows)
      await new Promise((written) => stream.write(Buffer.from(part), written));
    stream.end();
  };
  // Whoever awaits `done` hears of a failure; `sent` only stops waiting.
  return {
    done,
    sent: Promise.race([send().catch((error: Error) => void stream.destroy(error)), done.catch(() => {})]),
  };
}
