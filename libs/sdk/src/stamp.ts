import type { ItemInput } from './item-input';

let lastMicroseconds = 0;

/** The time, never the same twice: grading orders the calls of one turn by it, and a tie is ambiguous. */
function now(): string {
  const clock = Date.now() * 1000;
  // A clock that was set back by more than a second is believed.
  lastMicroseconds = clock > lastMicroseconds || clock < lastMicroseconds - 1e6 ? clock : lastMicroseconds + 1;
  const fraction = String(lastMicroseconds % 1000).padStart(3, '0');
  return new Date(Math.floor(lastMicroseconds / 1000)).toISOString().replace('Z', `${fraction}Z`);
}

/** The item with a time and an idempotency key. What the caller gave is kept, and an undated item gets no time. */
export const stamped = (item: ItemInput): ItemInput =>
  ({
    ...item,
    event_ts: item.event_ts ?? (item.undated ? undefined : now()),
    idempotency_key: item.idempotency_key ?? crypto.randomUUID(),
  }) as ItemInput;
