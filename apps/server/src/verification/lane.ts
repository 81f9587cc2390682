import { logFailure } from '../operations/log';
import type { Lease } from './due-checks';

/** How many finished reads of one lane may be waiting for the ledger. */
const MAX_UNRECORDED = 1_000;
/** Later times are left to the poll. */
const MAX_TIMER_MS = 5_000;
/** Checks that fall due this close together share a timer. */
const TIMER_STEP_MS = 10;

export interface LaneWork {
  concurrency: number;
  lease(count: number): Promise<Lease[]>;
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
    while (this.running.size > 0) await Promise.all(this.running);
  }

  private pump(): void {
    const free = this.work.concurrency - this.reading;
    if (this.stopped || this.leasing || !this.wanted || free === 0 || this.running.size > MAX_UNRECORDED) return;
    [this.leasing, this.wanted] = [true, false];
    this.track('could not lease due checks', async () => {
      const leases = await this.work.lease(free).finally(() => (this.leasing = false));
      this.wanted ||= leases.length === free;
      for (const lease of leases) this.track('could not record a read', () => this.run(lease));
    });
  }

  private async run(lease: Lease): Promise<void> {
    this.reading++;
    const record = await this.work.read(lease).finally(() => this.reading--);
    this.pump();
    const nextAt = await record();
    if (nextAt !== undefined) this.wake(Math.ceil(nextAt / TIMER_STEP_MS) * TIMER_STEP_MS);
  }

  private track(failure: string, task: () => Promise<void>): void {
    const running = task()
      .catch((error: unknown) => logFailure(failure, error))
      .finally(() => {
        this.running.delete(running);
        this.pump();
      });
    this.running.add(running);
  }
}
