import { LIMITS } from '@readback/contracts';
import { RequestError } from './errors';

/** Room for `{"agent": ..., "items": []}` around the items. */
const ENVELOPE_BYTES = 4_096;
const BATCH_ITEMS = 2_000;
const BATCH_BYTES = 4 * 1024 * 1024;

const encoder = new TextEncoder();

/** One item's JSON text, which no retry changes. */
export interface Frozen {
  text: string;
  bytes: number;
}

/** Throws if no request could carry the item, so that it does not take its neighbours down with it. */
export function freeze(text: string): Frozen {
  const bytes = encoder.encode(text).length;
  if (bytes + ENVELOPE_BYTES > LIMITS.requestBytes) {
    throw new RequestError('too_large', `the event takes ${bytes} bytes, and the limit is ${LIMITS.eventBytes}`);
  }
  return { text, bytes };
}

/** The items of one request. It stays well below the server's limits, so that no commit takes long. */
export class Batch<T extends Frozen> {
  readonly items: T[] = [];
  bytes = 0;

  /** Adds the item if there is room. An empty batch always has room. */
  offer(item: T): boolean {
    const isFull = this.items.length >= BATCH_ITEMS || this.bytes + item.bytes > BATCH_BYTES;
    if (isFull && this.items.length > 0) return false;
    this.items.push(item);
    this.bytes += item.bytes;
    return true;
  }
}
