import { ReadbackError } from '@readback/contracts';

/** Bounds how many long requests of one kind a process serves at once, in all and for one workspace. */
export class Places {
  private taken = 0;
  private readonly takenBy = new Map<string, number>();

  constructor(
    private readonly noun: string,
    private readonly limits: { all: number; workspace: number },
  ) {}

  /** Runs `work` in a place, or throws `overloaded` if none is free. */
  async hold<T>(workspace: string, work: () => Promise<T>): Promise<T> {
    const own = () => this.takenBy.get(workspace) ?? 0;
    if (this.taken >= this.limits.all || own() >= this.limits.workspace)
      throw new ReadbackError('overloaded', `too many ${this.noun} are under way; try again shortly`);
    const add = (count: number) => {
      this.taken += count;
      this.takenBy.set(workspace, own() + count);
    };
    add(1);
    try {
      return await work();
    } finally {
      add(-1);
    }
  }
}
