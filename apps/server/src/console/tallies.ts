import { Injectable } from '@nestjs/common';
import { LIMITS } from '@readback/contracts';
import { posOf } from '@readback/domain';
import { Database } from '@readback/platform';
import { LRUCache } from 'lru-cache';
import { blocksOfPeriod } from '../claims/blocks';
import { Parameters } from '../schema/conditions';
import type { Moment } from '../moments/moment';
import { type Counted, countStretch, type Period } from './count-stretch';
import { Stretch } from './stretch';

/** The shortest stretch. Each longer one is made of `PARTS` of the next shorter. */
const SHORTEST_ENTRIES = 2_048;
const PARTS = 8;
const CACHED_GROUPS = 200_000;
/** What a stretch weighs in memory beside its groups, in groups. */
const EMPTY_STRETCH_GROUPS = 10;

const startsOfParts = (start: number, length: number) =>
  Array.from({ length: PARTS }, (_, at) => start + (at * length) / PARTS);

/**
 * Counts a view's claims at any moment. What a stretch of the ledger did to the counts never changes, so it is worked
 * out once, and a call reads only the entries at the edges of its period.
 */
@Injectable()
export class Tallies {
  private readonly stretches = new LRUCache<string, Stretch>({
    maxSize: CACHED_GROUPS,
    sizeCalculation: ({ size }) => size + EMPTY_STRETCH_GROUPS,
  });

  constructor(private readonly database: Database) {}

  async of(moment: Moment, period: Period): Promise<Counted> {
    const { from = -Infinity, overdueBefore } = period;
    const [begin, end] = [period.from === undefined ? 0 : await this.firstSince(moment, from), moment.seq + 1];
    const parts: Counted[] = [];
    const visit = async (start: number, length: number): Promise<unknown> => {
      if (start >= end || start + length <= begin) return;
      if (start >= begin && start + length <= end) {
        const stretch = await this.whole(moment, start, length);
        const { first, last } = stretch;
        if (last < from) return;
        if (first >= from && first > overdueBefore) return parts.push({ stretch, overdue: 0 });
        if (first >= from && last <= overdueBefore) return parts.push({ stretch, overdue: stretch.counts.uncertain });
      }
      if (length === SHORTEST_ENTRIES)
        return parts.push(await countStretch(this.database, moment, start, Math.min(end, start + length), period));
      for (const part of startsOfParts(start, length)) await visit(part, length / PARTS);
    };
    let length = SHORTEST_ENTRIES;
    while (length < end) length *= PARTS;
    await visit(0, length);
    return {
      stretch: Stretch.of(parts.map(({ stretch }) => stretch)),
      overdue: parts.reduce((count, { overdue }) => count + overdue, 0),
    };
  }

  private async whole(moment: Moment, start: number, length: number): Promise<Stretch> {
    const key = `${moment.view} ${start} ${length}`;
    const known = this.stretches.get(key);
    if (known) return known;
    const parts: Stretch[] = [];
    if (length === SHORTEST_ENTRIES)
      parts.push((await countStretch(this.database, moment, start, start + length)).stretch);
    else for (const part of startsOfParts(start, length)) parts.push(await this.whole(moment, part, length / PARTS));
    const stretch = Stretch.of(parts);
    this.stretches.set(key, stretch);
    return stretch;
  }

  /** A seq before which no claim was made that happened at `from` or later. It spares a period the history before it. */
  private async firstSince({ view, seq }: Moment, from: number): Promise<number> {
    const parameters = new Parameters();
    const blocks = blocksOfPeriod(parameters, parameters.bind(view), { from }, [0, posOf(seq + 1)]);
    const [first] = await this.database.query<{ start: number }>(
      `select start from ${blocks} b limit 1`,
      parameters.values,
    );
    return first ? first.start / LIMITS.claimsPerEvent : Infinity;
  }
}
