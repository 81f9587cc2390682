import { LRUCache } from 'lru-cache';
import type { Run } from './run';

const CACHE_BYTES = 32 * 1024 * 1024;
/** About a hundred times as long as it takes to read a large run again. */
const IDLE_MS = 5 * 60_000;

/** The runs that were touched lately. Folds may share one. */
export class RunCache extends LRUCache<string, Run> {
  private folds = 0;

  constructor(
    bytes = CACHE_BYTES,
    private readonly idleMs = IDLE_MS,
  ) {
    // A run that outgrows the cache keeps a place in it, or each of its events would read it again.
    super({ maxSize: bytes, sizeCalculation: (run) => Math.min(run.bytes, Math.ceil(bytes / 2)), ttlAutopurge: true });
  }

  /** A run that is larger than its place is let go once it is idle, since other runs may never push it out. */
  keep(key: string, run: Run): void {
    // Setting the same value again would leave its old size in the account.
    this.delete(key);
    this.set(key, run, { ttl: run.bytes > this.maxSize / 2 ? this.idleMs : 0 });
  }

  /** A key prefix under which nothing is cached. */
  freshPrefix(): string {
    return `${this.folds++} `;
  }
}
