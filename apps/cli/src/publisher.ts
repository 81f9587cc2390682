import { type Accepted, LIMITS, type Rejected, unstorable } from '@readback/contracts';
import { Batch, freeze, type Frozen, type Readback, RequestError } from '@readback/sdk';

export type Rejection = Omit<Rejected, 'index'>;

export interface Totals {
  /** New in the ledger. */
  added: number;
  duplicates: number;
  /** Durable in the stream, and not yet in the ledger. */
  queued: number;
  rejected: number;
}

/** Each is told of a source once its item has been answered. */
export interface Listeners<S> {
  onAccepted?(source: S, accepted: Omit<Accepted, 'index'>): void;
  onRejected?(source: S, rejection: Rejection): void;
  /** After each request, with the last source that it held. */
  onProgress?(last: S, totals: Totals): void;
}

/** How long the items of a slow source, such as a pipe, wait for others to fill their request. */
const LINGER_MS = 250;

function frozenItem(item: unknown): Frozen | Rejection {
  // JSON.stringify would turn an overflowed number into null, and run out of stack on deep nesting.
  const cause = unstorable(item, LIMITS.eventDepth);
  if (cause) return { code: 'invalid_event', message: `the event ${cause}`, retryable: false };
  try {
    return freeze(JSON.stringify(item));
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { code: 'too_large', message: error.message, retryable: false };
  }
}

/**
 * Publishes the `item` of each source, in order, in requests within the limits. One request is under way while the
 * next is prepared; two at once could overtake each other. The client backs off on 429 and 503.
 * If `sources` throws, all that it gave before is published first.
 */
export async function publishAll<S extends { item: unknown }>(
  client: Pick<Readback, 'publishFrozen'>,
  sources: AsyncIterable<S> | Iterable<S>,
  listeners: Listeners<S> = {},
): Promise<Totals> {
  const totals: Totals = { added: 0, duplicates: 0, queued: 0, rejected: 0 };
  let batch = new Batch<Frozen & { source: S }>();
  let underWay = Promise.resolve();
  let isBusy = false;
  let failure: { error: unknown } | undefined;

  function reject(source: S, rejection: Rejection) {
    totals.rejected++;
    listeners.onRejected?.(source, rejection);
  }

  async function send({ items }: typeof batch) {
    const answer = await client.publishFrozen(items);
    for (const { index, ...accepted } of answer.accepted) {
      totals[accepted.duplicate ? 'duplicates' : accepted.seq === undefined ? 'queued' : 'added']++;
      listeners.onAccepted?.(items[index]!.source, accepted);
    }
    for (const { index, ...rejection } of answer.rejected) reject(items[index]!.source, rejection);
    listeners.onProgress?.(items.at(-1)!.source, totals);
  }

  function start() {
    if (isBusy || batch.items.length === 0) return;
    isBusy = true;
    underWay = send(batch).then(() => void (isBusy = false));
    // A failure leaves it busy, so nothing later is sent.
    underWay.catch((error: unknown) => (failure = { error }));
    batch = new Batch();
  }

  async function dispatch() {
    while (isBusy) await underWay;
    start();
  }

  const linger = setInterval(start, LINGER_MS);
  try {
    for await (const source of sources) {
      if (failure) throw failure.error;
      const frozen = frozenItem(source.item);
      if ('code' in frozen) reject(source, frozen);
      else while (!batch.offer({ ...frozen, source })) await dispatch();
    }
  } finally {
    clearInterval(linger);
    await dispatch();
    await underWay;
  }
  return totals;
}
