import { setTimeout } from 'node:timers/promises';
import type { Commits } from '../views/commits';

/** How long one job runs before another gets its turn. */
const TURN_MS = 2_000;
const LONGEST_REST_MS = 250;

/** One job's share of a worker's time. While events come in it rests as long as it works, so that they come first. */
export class Turn {
  private readonly end = performance.now() + TURN_MS;
  private workingSince = performance.now();
  private heardCommit = false;
  private readonly hear = () => (this.heardCommit = true);

  private constructor(private readonly commits: Commits) {}

  static async take<T>(commits: Commits, work: (turn: Turn) => Promise<T>): Promise<T> {
    const turn = new Turn(commits);
    commits.on('commit', turn.hear);
    try {
      return await work(turn);
    } finally {
      commits.off('commit', turn.hear);
    }
  }

  /** A further turn that never rests. */
  restless(): Turn {
    return new Turn(this.commits);
  }

  /** Await it between steps, outside any transaction. False once the time is up or the process stops. */
  async goesOn(): Promise<boolean> {
    if (this.heardCommit) {
      await setTimeout(Math.min(performance.now() - this.workingSince, LONGEST_REST_MS));
      [this.heardCommit, this.workingSince] = [false, performance.now()];
    }
    return !this.commits.stopping && performance.now() < this.end;
  }
}
