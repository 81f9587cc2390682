import { finished } from 'node:stream/promises';
import type { ClientBase } from 'pg';
import { from } from 'pg-copy-streams';

/** A column's type. `hex` is a `bytea` that is given as hex digits, and a `bigint` is a safe integer. */
export type ColumnType = 'integer' | 'bigint' | 'float8' | 'hex' | 'text' | 'text[]';
/** `undefined` is null. */
export type Field = number | string | string[] | undefined;

export interface Copying {
  /** The rows have left this process, so it may work while PostgreSQL takes them. */
  sent: Promise<void>;
  done: Promise<void>;
}

const PART_BYTES = 64 * 1024;
const SIGNATURE = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const TRAILER = Buffer.from([0xff, 0xff]);
const TEXT_OID = 25;
/** The most that a field takes besides its text, and that one UTF-16 unit takes. */
const [FIELD_BYTES, UNIT_BYTES] = [24, 3];

const roomFor = (field: Field): number =>
  FIELD_BYTES +
  (typeof field === 'string'
    ? UNIT_BYTES * field.length
    : Array.isArray(field)
      ? field.reduce((sum, text) => sum + roomFor(text), 0)
      : 0);

/** Writes a field after its length, and gives its end. */
function put(part: Buffer, at: number, type: ColumnType, field: Field): number {
  if (field === undefined) return part.writeInt32BE(-1, at);
  let end = at + 4;
  switch (type) {
    case 'integer':
      end = part.writeInt32BE(field as number, end);
      break;
    case 'bigint':
      end = part.writeInt32BE((field as number) | 0, part.writeInt32BE(Math.floor((field as number) / 2 ** 32), end));
      break;
    case 'float8':
      end = part.writeDoubleBE(field as number, end);
      break;
    case 'hex':
      end += part.write(field as string, end, 'hex');
      break;
    case 'text':
      end += part.write(field as string, end);
      break;
    case 'text[]':
      // One dimension, no nulls, the type of the elements, their number and the first one's index.
      for (const word of [1, 0, TEXT_OID, (field as string[]).length, 1]) end = part.writeInt32BE(word, end);
      for (const text of field as string[]) end = put(part, end, 'text', text);
  }
  part.writeInt32BE(end - at - 4, at);
  return end;
}

/** Rows in COPY's binary format, which neither side has to escape or parse. */
function* encode(types: ColumnType[], rows: Iterable<Field[]>): Generator<Buffer> {
  let part = Buffer.allocUnsafeSlow(PART_BYTES);
  let end = SIGNATURE.copy(part);
  for (const row of rows) {
    let room = 2 + TRAILER.length;
    for (const field of row) room += roomFor(field);
    if (end + room > part.length) {
      yield part.subarray(0, end);
      [part, end] = [Buffer.allocUnsafeSlow(Math.max(room, PART_BYTES)), 0];
    }
    end = part.writeInt16BE(types.length, end);
    for (let at = 0; at < types.length; at++) end = put(part, end, types[at]!, row[at]);
  }
  yield part.subarray(0, end + TRAILER.copy(part, end));
}

/** A table's columns, in the order of a row's fields. No text may hold a NUL. */
export class CopyTarget {
  private readonly statement: string;
  private readonly types: ColumnType[];

  constructor(table: string, columns: Record<string, ColumnType>) {
    this.statement = `copy ${table} (${Object.keys(columns).join()}) from stdin (format binary)`;
    this.types = Object.values(columns);
  }

  /** Encodes rows as they are read, so that PostgreSQL can take one part while the next is made. */
  encode(rows: Iterable<Field[]>): Iterable<Buffer> {
    return encode(this.types, rows);
  }

  send(client: ClientBase, parts: Iterable<Buffer>): Copying {
    const stream = client.query(from(this.statement));
    const done = finished(stream);
    const send = async () => {
      for (const part of parts) await new Promise((written) => stream.write(part, written));
      stream.end();
    };
    // Whoever awaits `done` hears of a failure; `sent` only stops waiting.
    return {
      done,
      sent: Promise.race([send().catch((error: Error) => void stream.destroy(error)), done.catch(() => {})]),
    };
  }
}
