import { Shares } from './shares';

/** How long a request waits for its turn before it is refused. */
export const PATIENCE_MS = 10_000;

/** Bounds how many long requests of one kind a process serves at once, in all and for one workspace. */
export class Places extends Shares {
  /** Runs `work` in a place. If none comes free within `patienceMs`, it throws `overloaded`. */
  async hold<T>(workspace: string, work: () => Promise<T>, patienceMs = 0): Promise<T> {
    const release = patienceMs > 0 ? await this.queue(workspace, 1, patienceMs) : this.take(workspace);
    try {
      return await work();
    } finally {
      release();
    }
  }
}
