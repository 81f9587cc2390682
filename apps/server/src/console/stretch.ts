import { durationMs, STATUSES, type StatusTally } from '@readback/contracts';
import { obtain } from '@readback/domain';
import { bucketsOver } from './buckets';

export const FACETS = ['time', 'agent', 'control', 'findings'] as const;
export type Facet = (typeof FACETS)[number];

/** Every step of a chart is a multiple of the first, and every step above the second is a multiple of that. */
export const [FINEST_MS, COARSEST_MS] = [durationMs('1m'), durationMs('1d')];

export interface Group extends StatusTally {
  /** One claim of the group, which has the name that the group's key stands for. */
  pos: number;
}

/** A time's key is its start, an agent's or control's is its index key, and that of findings is their codes. */
export type GroupKey = number | string | null;

export const NONE: StatusTally = { supported: 0, contradicted: 0, uncertain: 0, unchecked: 0 };

export function sum(tallies: Iterable<StatusTally>): StatusTally {
  const total = { ...NONE };
  for (const tally of tallies) for (const status of STATUSES) total[status] += tally[status];
  return total;
}

/** What some consecutive entries did to the counts of claims. A regrade makes one count fall and another rise. */
export class Stretch {
  /** When the earliest and the latest of the claims that they touched happened. */
  first = Infinity;
  last = -Infinity;
  readonly groups = Object.fromEntries(FACETS.map((facet) => [facet, new Map()])) as Record<
    Facet,
    Map<GroupKey, Group>
  >;

  /** Times are kept no finer than a chart of the whole needs them. */
  static of(parts: Stretch[]): Stretch {
    const whole = new Stretch();
    for (const { first, last } of parts) whole.cover(first, last);
    if (whole.first > whole.last) return whole;
    const grain = Math.min(COARSEST_MS, bucketsOver(whole.first, whole.last).step);
    for (const { groups } of parts) {
      for (const facet of FACETS) {
        for (const [key, group] of groups[facet])
          whole.add(facet, facet === 'time' ? Math.floor(Number(key) / grain) * grain : key, group);
      }
    }
    return whole;
  }

  get size(): number {
    return FACETS.reduce((size, facet) => size + this.groups[facet].size, 0);
  }

  get counts(): StatusTally {
    return sum(this.groups.time.values());
  }

  cover(first: number, last: number): void {
    [this.first, this.last] = [Math.min(this.first, first), Math.max(this.last, last)];
  }

  add(facet: Facet, key: GroupKey, group: Group): void {
    const known = obtain(this.groups[facet], key, () => ({ ...NONE, pos: group.pos }));
    for (const status of STATUSES) known[status] += group[status];
    known.pos = Math.min(known.pos, group.pos);
  }
}
