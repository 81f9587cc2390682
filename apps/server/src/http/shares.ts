import { ReadbackError } from '@readback/contracts';

export interface ShareLimits {
  /** Of the process. The last taker may go past it, so that nothing is too large ever to pass. */
  all: number;
  /** Of one workspace, if that is to be less than half. */
  workspace?: number;
  /** Kept besides, for small amounts of workspaces that hold little. */
  reserve?: number;
}

/** Gives back what was taken. Calling it again does nothing. */
export type Release = () => void;

interface Waiter {
  amount: number;
  admit(release: Release): void;
}

/** A workspace may draw on the reserve while it holds no more than this part of what is left there. */
const RESERVE_PART = 1 / 8;

/**
 * Something scarce in a process, shared between workspaces. A workspace may take more only while it holds less than is
 * still free: alone it gets half, two get a third each, and a part stays free for one that has asked for nothing yet.
 */
export class Shares {
  private readonly pools = { main: 0, reserve: 0 };
  private readonly takenBy = new Map<string, number>();
  /** The workspace that was served longest ago comes first. */
  private readonly lines = new Map<string, Set<Waiter>>();

  constructor(
    private readonly noun: string,
    private readonly limits: ShareLimits,
  ) {}

  get taken(): number {
    return this.pools.main + this.pools.reserve;
  }

  get waiting(): number {
    return [...this.lines.values()].reduce((sum, line) => sum + line.size, 0);
  }

  /** Throws `overloaded` if the workspace has had its share. `held` of it is this taker's, and does not count against it. */
  take(workspace: string, amount = 1, held = 0): Release {
    const release = this.tryTake(workspace, amount, held);
    if (!release) throw this.refusal();
    return release;
  }

  /** Counts what is in use already, and so cannot be refused. */
  charge(workspace: string, amount: number): Release {
    return this.grant('main', workspace, amount);
  }

  /** `take`, but it waits in the workspace's own line, for `patienceMs` at most. The caller bounds how many wait. */
  queue(workspace: string, amount: number, patienceMs: number): Release | Promise<Release> {
    const release = this.lines.has(workspace) ? undefined : this.tryTake(workspace, amount);
    if (release) return release;
    const line = this.lines.get(workspace) ?? new Set();
    this.lines.set(workspace, line);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        line.delete(waiter);
        if (line.size === 0) this.lines.delete(workspace);
        reject(this.refusal());
        this.serve();
      }, patienceMs);
      const waiter: Waiter = {
        amount,
        admit(granted) {
          clearTimeout(timer);
          resolve(granted);
        },
      };
      line.add(waiter);
    });
  }

  private tryTake(workspace: string, amount: number, held = 0): Release | undefined {
    const { all, workspace: most = Infinity, reserve = 0 } = this.limits;
    const own = this.takenBy.get(workspace) ?? 0;
    if (own - held < Math.min(most, all - this.pools.main + held)) return this.grant('main', workspace, amount);
    if (own + amount <= (reserve - this.pools.reserve) * RESERVE_PART) return this.grant('reserve', workspace, amount);
    return undefined;
  }

  private grant(pool: keyof Shares['pools'], workspace: string, amount: number): Release {
    const add = (change: number) => {
      const own = (this.takenBy.get(workspace) ?? 0) + change;
      this.pools[pool] += change;
      if (own === 0) this.takenBy.delete(workspace);
      else this.takenBy.set(workspace, own);
    };
    add(amount);
    return () => {
      add(-amount);
      amount = 0;
      this.serve();
    };
  }

  /** A line that was served goes to the back, where this loop meets it again. */
  private serve(): void {
    for (const [workspace, line] of this.lines) {
      const [first] = line;
      const release = this.tryTake(workspace, first!.amount);
      if (!release) continue;
      line.delete(first!);
      this.lines.delete(workspace);
      if (line.size > 0) this.lines.set(workspace, line);
      first!.admit(release);
    }
  }

  private refusal(): ReadbackError {
    return new ReadbackError('overloaded', `too many ${this.noun} are under way; try again shortly`);
  }
}
