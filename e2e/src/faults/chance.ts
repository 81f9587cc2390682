import { createHash } from 'node:crypto';

/** Choices that a seed repeats. Each actor forks its own, so that how they interleave changes none of them. */
export class Chance {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  fork(name: string): Chance {
    return new Chance(`${this.seed}/${name}`);
  }

  /** From `low` up to, and without, `high`. */
  between(low: number, high: number): number {
    return low + (createHash('sha256').update(`${this.seed} ${this.drawn++}`).digest().readUInt32BE() % (high - low));
  }

  oneIn(count: number): boolean {
    return this.between(0, count) === 0;
  }

  pick<T>(values: readonly T[]): T {
    return values[this.between(0, values.length)]!;
  }

  shuffled<T>(values: readonly T[]): T[] {
    const left = [...values];
    return values.map(() => left.splice(this.between(0, left.length), 1)[0]!);
  }
}
