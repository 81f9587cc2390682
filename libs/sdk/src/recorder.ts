import {
  type Accepted,
  fitsIn,
  type ItemInput as PlainItem,
  LIMITS,
  messageOf,
  type MovedValue,
  moveLargeValue,
  type PublishAnswer,
} from '@readback/contracts';
import { Batch, freeze, type Frozen } from './batch';
import { RequestError } from './errors';
import type { ItemInput } from './item-input';
import { serialise } from './serialise';
import { stamped } from './stamp';

export type Recorded = Omit<Accepted, 'index'>;

export interface RecorderOptions {
  /**
   * Told of each item that could not be recorded. `json` is the item as it was stamped, if it got that far, and is
   * safe to publish later. The default writes the error, and not the item, to `console.error`.
   */
  onError?: (error: RequestError, json?: string) => void;
  /** How much may wait to be sent. Past it an item fails as `overloaded`. The default is 32 MiB. */
  queueBytes?: number;
}

type Upload = MovedValue['artifact'];

/** Where a recorder sends. */
export interface Destination {
  publish(items: Frozen[]): Promise<PublishAnswer>;
  upload(artifact: Upload): Promise<unknown>;
}

interface Waiting extends Frozen {
  /** A value that was too large for the item, which cites it instead. */
  artifact?: Upload;
  resolve(recorded: Recorded): void;
  reject(error: RequestError): void;
}

const DEFAULT_QUEUE_BYTES = 32 * 1024 * 1024;

const logError = (error: RequestError) => console.error(`Readback did not record an item: ${error.message}`);

const asRequestError = (cause: unknown) =>
  cause instanceof RequestError ? cause : new RequestError('invalid_event', messageOf(cause), { cause });

const sizeOf = ({ bytes, artifact }: Waiting) => bytes + (artifact?.bytes.length ?? 0);

function fitted(json: string): Frozen & { artifact?: Upload } {
  const moved = fitsIn(json, LIMITS.eventBytes / 2) ? undefined : moveLargeValue(JSON.parse(json) as PlainItem);
  return moved ? { ...freeze(serialise(moved.item)), artifact: moved.artifact } : freeze(json);
}

/** Marks a promise as handled, so that a caller who does not await it is not crashed by it. */
export function optional<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/**
 * A bounded queue with one request under way at a time, which keeps the order. Nothing lingers: what is recorded
 * during one request makes up the next. A request that was answered is never sent again, whatever it rejected.
 */
export class Recorder {
  readonly #batches: Batch<Waiting>[] = [];
  readonly #expected = new Set<Promise<Recorded>>();
  #queuedBytes = 0;
  #sent = Promise.resolve();
  #failures?: { first: RequestError; count: number };

  constructor(
    private readonly destination: Destination,
    private readonly options: RecorderOptions,
  ) {}

  /** Serialises the item before it returns, and never throws, not even if `make` does. */
  record(make: () => ItemInput): Promise<Recorded> {
    let json: string | undefined;
    const recorded = new Promise<Recorded>((resolve, reject) => {
      const fail = (error: RequestError) => {
        this.#report(error, json);
        reject(error);
      };
      try {
        json = serialise(stamped(make()));
        this.#enqueue({ ...fitted(json), resolve, reject: fail });
      } catch (error) {
        fail(asRequestError(error));
      }
    });
    return optional(recorded);
  }

  /** Has `flush` also wait for a record that has been asked for and cannot be queued yet. */
  expect(later: Promise<Recorded>): Promise<Recorded> {
    const forget = () => this.#expected.delete(later);
    this.#expected.add(later);
    later.then(forget, forget);
    return later;
  }

  async flush(): Promise<void> {
    await Promise.allSettled([this.#sent, ...this.#expected]);
    if (!this.#failures) return;
    const { first, count } = this.#failures;
    this.#failures = undefined;
    const message = `${count === 1 ? 'an item was' : `${count} items were`} not recorded: ${first.message}`;
    throw new RequestError(first.code, message, { cause: first, retryable: first.retryable });
  }

  #enqueue(item: Waiting): void {
    const { queueBytes = DEFAULT_QUEUE_BYTES } = this.options;
    if (this.#queuedBytes + sizeOf(item) > queueBytes) {
      throw new RequestError('overloaded', `the queue of ${queueBytes} bytes is full`, { retryable: true });
    }
    this.#queuedBytes += sizeOf(item);
    if (this.#batches.at(-1)?.offer(item)) return;
    const batch = new Batch<Waiting>();
    batch.offer(item);
    this.#batches.push(batch);
    this.#sent = this.#sent.then(() => this.#send(this.#batches.shift()!));
  }

  async #send(batch: Batch<Waiting>): Promise<void> {
    const items: Waiting[] = [];
    for (const item of batch.items) {
      try {
        if (item.artifact) await this.destination.upload(item.artifact);
        items.push(item);
      } catch (error) {
        this.#queuedBytes -= sizeOf(item);
        item.reject(asRequestError(error));
      }
    }
    if (items.length > 0) await this.#publish(items);
  }

  async #publish(items: Waiting[]): Promise<void> {
    const unanswered = new Map(items.entries());
    const take = (index: number) => {
      const item = unanswered.get(index);
      unanswered.delete(index);
      return item;
    };
    let failure = new RequestError('bad_answer', 'the answer does not say what became of the item');
    try {
      const { accepted, rejected } = await this.destination.publish(items);
      for (const { index, ...recorded } of accepted) take(index)?.resolve(recorded);
      for (const { index, code, message, retryable } of rejected) {
        take(index)?.reject(new RequestError(code, message, { retryable }));
      }
    } catch (error) {
      if (error instanceof RequestError) failure = error;
    }
    for (const item of items) this.#queuedBytes -= sizeOf(item);
    for (const item of unanswered.values()) item.reject(failure);
  }

  #report(error: RequestError, json?: string): void {
    this.#failures ??= { first: error, count: 0 };
    this.#failures.count++;
    // A listener that throws, or whose promise rejects, must not reach the tool that is being observed.
    new Promise((resolve) => resolve((this.options.onError ?? logError)(error, json))).catch(() => logError(error));
  }
}
