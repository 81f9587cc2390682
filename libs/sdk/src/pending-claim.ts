import type { Claim } from '@readback/contracts';
import { abortable, pause } from './abortable';
import type { Claims } from './claims';
import { RequestError, type RequestErrorCode } from './errors';
import type { Events } from './events';
import type { ItemInput } from './item-input';
import { optional, type Recorded } from './recorder';

export type ClaimInput = ItemInput<'claim'>;

interface Settles {
  /**
   * The claim once its grade is settled or, after `timeoutMs` (60 s by default), as it then stands, with `settled`
   * false. Settled is not the same as true: act on `status === 'supported'`.
   */
  settled(options?: { timeoutMs?: number; signal?: AbortSignal }): Promise<Claim>;
}

export type RecordedClaim = Recorded & Settles;
/** `settled()` can be called with or without first awaiting the record. */
export type PendingClaim = Promise<RecordedClaim> & Settles;

const DEFAULT_TIMEOUT_MS = 60_000;
/** A short `timeoutMs` still allows this long for the claim to be recorded. */
const LEAST_RECORD_MS = 30_000;
const POLL_MS = 100;
/** Shorter than the idle time-out of common proxies. */
const HOLD_MS = 25_000;

/** The queue outlasts an overload of minutes, and a caller who gates a reply on the claim cannot. */
function within(recorded: Promise<Recorded>, ms: number): Promise<Recorded> {
  return new Promise((resolve, reject) => {
    const late = () => reject(new RequestError('unavailable', 'the claim is still being sent', { retryable: true }));
    const timer = setTimeout(late, Math.min(ms, 2 ** 31 - 1));
    void recorded.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** The ledger's id for a claim that was only queued: it may yet prove a duplicate of another, or be refused. */
async function sequenced(events: Events, id: string, isOver: () => boolean): Promise<string> {
  for (;;) {
    const entry = await events.get(id).catch((error: unknown) => {
      if (!(error instanceof RequestError) || error.code !== 'not_found') throw error;
    });
    if (entry?.event.type === 'refusal') {
      throw new RequestError(entry.event.code as RequestErrorCode, entry.event.rule.text);
    }
    if (entry) return entry.id;
    if (isOver()) throw new RequestError('unavailable', `claim ${id} is still queued`, { retryable: true });
    await pause(POLL_MS);
  }
}

export function pendingClaim(recorded: Promise<Recorded>, client: { claims: Claims; events: Events }): PendingClaim {
  const settled: Settles['settled'] = async ({ timeoutMs = DEFAULT_TIMEOUT_MS, signal } = {}) => {
    const deadline = performance.now() + timeoutMs;
    const leftMs = () => Math.max(0, Math.ceil(deadline - performance.now()));
    const isOver = () => {
      signal?.throwIfAborted();
      return leftMs() === 0;
    };
    const accepted = await abortable(within(recorded, Math.max(timeoutMs, LEAST_RECORD_MS)), signal);
    const id = accepted.seq === undefined ? await sequenced(client.events, accepted.id, isOver) : accepted.id;
    for (;;) {
      const claim = await client.claims.get(id, { wait: `${Math.min(leftMs(), HOLD_MS)}ms` }, signal);
      if (claim.settled || isOver()) return claim;
      // A server that is draining answers early.
      await pause(POLL_MS);
    }
  };
  return Object.assign(optional(recorded.then((accepted) => ({ ...accepted, settled }))), { settled });
}
