import { ReadbackError } from '@readback/contracts';
import { setImmediate } from 'node:timers/promises';

export interface GroupLimits {
  /** A group takes no more once it weighs this much. */
  group: number;
  /** A queue that weighs this much refuses more. */
  queue: number;
}

interface Waiting<T, R> {
  value: T;
  weight: number;
  resolve(result: R): void;
  reject(error: unknown): void;
}

/**
 * Commits what is submitted under one key in order, one group at a time. Whatever arrives during a commit shares the
 * next, so nothing waits for a group to fill. Keys do not wait for one another.
 */
export class GroupCommit<T, R> {
  private readonly queues = new Map<string, { waiting: Waiting<T, R>[]; weight: number }>();
  private readonly draining = new Set<Promise<void>>();

  /** `commit` gives one result for each value, and must be safe to call again with values that it failed on. */
  constructor(
    private readonly commit: (key: string, values: T[]) => Promise<R[]>,
    private readonly limits: GroupLimits,
  ) {}

  /** Rejects with `overloaded` when the key's queue is full. */
  submit(key: string, value: T, weight = 1): Promise<R> {
    return new Promise((resolve, reject) => {
      let queue = this.queues.get(key);
      if (!queue) {
        this.queues.set(key, (queue = { waiting: [], weight: 0 }));
        const draining = this.drain(key).finally(() => this.draining.delete(draining));
        this.draining.add(draining);
      }
      if (queue.weight >= this.limits.queue)
        throw new ReadbackError('overloaded', 'too much is waiting to be written; try again shortly');
      queue.waiting.push({ value, weight, resolve, reject });
      queue.weight += weight;
    });
  }

  /** Resolves once nothing is waiting. */
  async idle(): Promise<void> {
    while (this.draining.size > 0) await Promise.all(this.draining);
  }

  private async drain(key: string): Promise<void> {
    const queue = this.queues.get(key)!;
    // Requests that have already arrived join the first group.
    await setImmediate();
    while (queue.waiting.length > 0) {
      let [count, weight] = [0, 0];
      while (count < queue.waiting.length && weight < this.limits.group) weight += queue.waiting[count++]!.weight;
      const group = queue.waiting.splice(0, count);
      queue.weight -= weight;
      await this.settle(key, group);
    }
    this.queues.delete(key);
  }

  private async settle(key: string, group: Waiting<T, R>[]): Promise<void> {
    try {
      const results = await this.commit(
        key,
        group.map(({ value }) => value),
      );
      group.forEach((member, at) => member.resolve(results[at]!));
    } catch (error) {
      // An outage is everybody's. Any other failure may be one member's, and must not cost the others their turn.
      if (error instanceof ReadbackError || group.length === 1) return group.forEach((member) => member.reject(error));
      for (const member of group) await this.settle(key, [member]);
    }
  }
}
