import { Injectable } from '@nestjs/common';
import { type FindingCode, isoTime, LIMITS, type Overview, STATUSES } from '@readback/contracts';
import type { Grade } from '@readback/domain';
import { Database } from '@readback/platform';
import { claimAt } from '../claims/list-statement';
import { selectClaims } from '../claims/select-claims';
import { Ledger } from '../ledger/ledger';
import { collect } from '../ledger/rows';
import { numbers } from '../schema/keys';
import type { Moment } from '../moments/moment';
import type { DerivedClaim } from '../views/store-changes';
import { bucketsOver } from './buckets';
import { type Group, type Stretch, sum } from './stretch';
import { Tallies } from './tallies';
import { unreachableIn } from './unreachable';

/** A claim that is still uncertain this long after it was made needs attention. */
const OVERDUE_MS = 15 * 60_000;
const LISTED_GROUPS = 12;
/** How many of the newest unverifiable claims are searched for capabilities that cannot be reached. */
const UNVERIFIABLE_CLAIMS = 1_000;

const claimsIn = (group: Group) => STATUSES.reduce((count, status) => count + group[status], 0);

function findingsOf({ groups }: Stretch): Overview['findings'] {
  const counts = new Map<FindingCode, number>();
  for (const [codes, { contradicted }] of groups.findings) {
    if (contradicted === 0) continue;
    for (const code of new Set(String(codes).split(',') as FindingCode[]))
      counts.set(code, (counts.get(code) ?? 0) + contradicted);
  }
  return [...counts].map(([code, count]) => ({ code, count })).sort((a, b) => b.count - a.count);
}

function seriesOf({ first, last, groups }: Stretch, now: number, from?: number): Pick<Overview, 'step_ms' | 'series'> {
  const span = from !== undefined ? [from, Math.max(now, last)] : first <= last ? [first, last] : [now, now];
  const { start, step, count } = bucketsOver(span[0]!, span[1]!);
  const buckets = Array.from({ length: count }, () => new Array<Group>());
  for (const [time, group] of groups.time) buckets[Math.floor((Number(time) - start) / step)]!.push(group);
  return {
    step_ms: step,
    series: buckets.map((bucket, at) => ({ start: isoTime(start + at * step), ...sum(bucket) })),
  };
}

/** Counts the claims that a list would show: a superseded one only if it is contradicted. */
@Injectable()
export class Statistics {
  constructor(
    private readonly database: Database,
    private readonly tallies: Tallies,
  ) {}

  async overview(moment: Moment, lastMs?: number): Promise<Overview> {
    const from = lastMs === undefined ? undefined : Math.max(0, Math.floor(moment.time - lastMs));
    const overdueBefore = Math.floor(moment.time - OVERDUE_MS);
    const [{ stretch, overdue }, unreachable] = await Promise.all([
      this.tallies.of(moment, { from, overdueBefore }),
      this.unreachable(moment),
    ]);
    return {
      from: from === undefined ? undefined : isoTime(from),
      counts: stretch.counts,
      overdue: { count: overdue, before: isoTime(overdueBefore) },
      findings: findingsOf(stretch),
      ...seriesOf(stretch, moment.time, from),
      agents: await this.named(moment, stretch, 'agent'),
      controls: await this.named(moment, stretch, 'control'),
      unreachable,
      ...moment.completeness,
    };
  }

  private async named(
    { ws, view }: Moment,
    { groups }: Stretch,
    field: 'agent' | 'control',
  ): Promise<Overview['agents']> {
    const counted = [...groups[field].values()].filter((group) => claimsIn(group) > 0);
    const listed = counted
      .sort((a, b) => b.contradicted - a.contradicted || claimsIn(b) - claimsIn(a) || a.pos - b.pos)
      .slice(0, LISTED_GROUPS);
    const places = listed.map(({ pos }) => pos);
    const [entries, claims] = await Promise.all([
      collect(new Ledger(this.database, ws).at<'claim'>(places.map((pos) => Math.floor(pos / LIMITS.claimsPerEvent)))),
      this.database.query<{ derived: string | null }>(
        `select derived from unnest($2::bigint[]) with ordinality p (place, n), ${claimAt('$1', 'place')} order by n`,
        [view, numbers(places)],
      ),
    ]);
    const items = claims.map(({ derived }, at) => {
      const { event } = derived === null ? entries[at]! : (JSON.parse(derived) as DerivedClaim);
      return { name: event[field], ...sum([listed[at]!]) };
    });
    return { items, total: counted.length };
  }

  private async unreachable(moment: Moment): Promise<Overview['unreachable']> {
    const query = { status: 'uncertain', finding: 'unverifiable', superseded: true } as const;
    const rows = await selectClaims(this.database, moment, { ...query, limit: UNVERIFIABLE_CLAIMS });
    return unreachableIn(
      rows.slice(0, UNVERIFIABLE_CLAIMS).map(({ id, grade }) => ({ id, ...(JSON.parse(grade) as Grade) })),
    );
  }
}
