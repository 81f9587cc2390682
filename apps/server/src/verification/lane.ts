import { logFailure } from '../telemetry/log';
import type { Lease } from './due-checks';

/** How many finished reads of one lane may be waiting for the ledger. */
const MAX_UNRECORDED = 2_000;
/** The most checks that are leased ahead of the free slots, while the system answers quickly. */
const MAX_AHEAD = 512;
/** A lease that has waited this long for a slot is given back. */
const MAX_WAIT_MS = 1_000;
/** Later times are left to the poll. */
const MAX_TIMER_MS = 5_000;
/** Checks that fall due this close together share a timer. */
const TIMER_STEP_MS = 10;

export interface LaneWork {
  concurrency: number;
  lease(count: number): Promise<Lease[]>;
  giveBack(leases: Lease[]): Promise<void>;
  /** Reads, and gives the step that records the read and tells when the check is next due. */
  read(lease: Lease): Promise<() => Promise<number | undefined>>;
}

/** The reads of one capability of one workspace. Lanes share nothing, so a slow system holds up only its own. */
export class Lane {
  private reading = 0;
  private leasing = false;
  /** Some check may be due that has not been leased. */
  private wanted = false;
  private stopped = false;
  private waiting: Lease[] = [];
  private leasedAt = 0;
  /** Reads finished since the last lease was asked for. */
  private finished = 0;
  private lastReadMs = 0;
  private readonly times = new Map<number, NodeJS.Timeout>();
  private readonly running = new Set<Promise<void>>();

  constructor(private readonly work: LaneWork) {}

  /** Looks for due checks now, or at a time in milliseconds since 1970. */
  wake(at = 0): void {
    if (this.stopped) return;
    const delay = at - Date.now();
    if (delay <= 0) {
      this.wanted = true;
      return this.pump();
    }
    if (delay > MAX_TIMER_MS || this.times.has(at)) return;
    this.times.set(
      at,
      setTimeout(() => this.times.delete(at) && this.wake(at), delay + 1),
    );
  }

  /** Lets the reads under way finish. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.times.forEach(clearTimeout);
    for (this.giveBack(); this.running.size > 0; this.giveBack()) await Promise.all(this.running);
  }

  private pump(): void {
    if (this.stopped) return;
    if (performance.now() - this.leasedAt > MAX_WAIT_MS) this.giveBack();
    while (this.waiting.length > 0 && this.reading < this.work.concurrency) {
      this.track('could not record a read', this.run(this.waiting.shift()!));
    }
    const free = this.work.concurrency - this.reading;
    if (this.leasing || !this.wanted || free === 0 || this.running.size > MAX_UNRECORDED) return;
    // Leases ahead only what the pace so far would start in a fraction of the time that a lease may wait.
    const soon = (this.work.concurrency * MAX_WAIT_MS) / 4 / Math.max(this.lastReadMs, 1);
    const ahead = Math.floor(Math.min(MAX_AHEAD, 2 * this.finished, soon));
    this.track('could not lease due checks', this.lease(free + ahead));
  }

  private giveBack(): void {
    if (this.waiting.length === 0) return;
    this.track(
      'could not give leases back',
      this.work.giveBack(this.waiting.splice(0)).then(() => this.wake()),
    );
  }

  private async lease(count: number): Promise<void> {
    [this.leasing, this.wanted, this.finished] = [true, false, 0];
    this.waiting = await this.work.lease(count).finally(() => (this.leasing = false));
    this.leasedAt = performance.now();
    this.wanted ||= this.waiting.length === count;
  }

  private async run(lease: Lease): Promise<void> {
    const start = performance.now();
    this.reading++;
    const record = await this.work.read(lease).finally(() => this.reading--);
    this.finished++;
    this.lastReadMs = performance.now() - start;
    this.pump();
    const nextAt = await record();
    if (nextAt !== undefined) this.wake(Math.ceil(nextAt / TIMER_STEP_MS) * TIMER_STEP_MS);
  }

  private track(failure: string, task: Promise<void>): void {
    const running = task
      .catch((error: unknown) => logFailure(failure, error))
      .finally(() => {
        this.running.delete(running);
        this.pump();
      });
    this.running.add(running);
  }
}
