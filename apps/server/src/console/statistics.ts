import { Injectable } from '@nestjs/common';
import { type FindingCode, isoTime, LIMITS, type Overview, STATUSES, type StatusTally } from '@readback/contracts';
import { type Grade, posOf, ref } from '@readback/domain';
import { Database } from '@readback/platform';
import { gradeAsOf } from '../claims/list-statement';
import { Ledger } from '../ledger/ledger';
import { collect } from '../ledger/rows';
import { all, Parameters } from '../schema/conditions';
import type { Moment } from '../views/moment';
import type { DerivedClaim } from '../views/store-changes';
import { type Buckets, bucketsOver } from './buckets';
import { ofClaim } from './of-claim';
import { unreachableIn } from './unreachable';

/** A claim that is still uncertain this long after it was made needs attention. */
const OVERDUE_MS = 15 * 60_000;
const LISTED_GROUPS = 12;
/** How many of the newest unverifiable claims are searched for capabilities that cannot be reached. */
const UNVERIFIABLE_CLAIMS = 1_000;

const NONE: StatusTally = { supported: 0, contradicted: 0, uncertain: 0, unchecked: 0 };
const TALLY = STATUSES.map((status) => `count(*) filter (where status = '${status}') as ${status}`).join(', ');

interface Group extends StatusTally {
  facet: 'bucket' | 'agent' | 'control' | 'findings';
  bucket: number;
  findings: FindingCode[];
  overdue: number;
  /** One claim of the group, which has the name that the group's key stands for. */
  pos: number;
  derived: string | null;
  groups: number;
}

function sum(groups: StatusTally[]): StatusTally {
  const total = { ...NONE };
  for (const group of groups) for (const status of STATUSES) total[status] += group[status];
  return total;
}

function findingsOf(groups: Group[]): Overview['findings'] {
  const counts = new Map<FindingCode, number>();
  for (const { findings, contradicted } of groups.filter((group) => group.contradicted > 0))
    for (const code of findings) counts.set(code, (counts.get(code) ?? 0) + contradicted);
  return [...counts].map(([code, count]) => ({ code, count })).sort((a, b) => b.count - a.count);
}

/** Counts the claims that a list would show: a superseded one only if it is contradicted. */
@Injectable()
export class Statistics {
  constructor(private readonly database: Database) {}

  async overview(moment: Moment, lastMs?: number): Promise<Overview> {
    const from = lastMs === undefined ? undefined : Math.max(0, Math.floor(moment.time - lastMs));
    const overdueBefore = Math.floor(moment.time - OVERDUE_MS);
    const buckets = await this.buckets(moment, from);
    const [groups, unreachable] = await Promise.all([
      this.groups(moment, from, buckets, overdueBefore),
      this.unreachable(moment),
    ]);
    const of = (facet: Group['facet']) => groups.filter((group) => group.facet === facet);
    const timed = of('bucket');
    return {
      from: from === undefined ? undefined : isoTime(from),
      counts: sum(timed),
      overdue: { count: timed.reduce((count, { overdue }) => count + overdue, 0), before: isoTime(overdueBefore) },
      findings: findingsOf(of('findings')),
      step_ms: buckets.step,
      series: Array.from({ length: buckets.count }, (_, at) => ({
        start: isoTime(buckets.start + at * buckets.step),
        ...sum(timed.filter(({ bucket }) => bucket === at)),
      })),
      agents: await this.named(moment, of('agent'), 'agent'),
      controls: await this.named(moment, of('control'), 'control'),
      unreachable,
      ...moment.completeness,
    };
  }

  private async buckets({ view, seq, time }: Moment, from: number | undefined): Promise<Buckets> {
    const [{ first, last }] = (await this.database.query(
      'select min(happened_at) as first, max(happened_at) as last from claims where view = $1 and pos < $2',
      [view, posOf(seq + 1)],
    )) as [{ first: number | null; last: number | null }];
    return from === undefined ? bucketsOver(first ?? time, last ?? time) : bucketsOver(from, Math.max(time, last ?? 0));
  }

  /** Every grouping, from one pass over the claims. It has no join that stale statistics could make quadratic. */
  private groups(moment: Moment, from: number | undefined, { start, step }: Buckets, overdueBefore: number) {
    const { values, bind, compare } = new Parameters();
    const [view, seq] = [bind(moment.view), bind(moment.seq)];
    const superseded = `select from refs where ws = ${bind(moment.ws)}
      and ref = ${bind(ref.supersedes(''))} || encode(c.id, 'hex') and seq <= ${seq} offset 0`;
    const conditions = all(
      `c.view = ${view} and c.pos < ${bind(posOf(moment.seq + 1))}`,
      compare('c.happened_at', '>=', from),
      `(g.status = 'contradicted' or not exists (${superseded}))`,
    );
    return this.database.query<Group>(
      `with counted as (
         select case when grouping(bucket) = 0 then 'bucket' when grouping(agent_key) = 0 then 'agent'
                     when grouping(control_key) = 0 then 'control' else 'findings' end as facet,
           bucket, findings, min(pos) as pos, count(*) as claims, ${TALLY},
           count(*) filter (where status = 'uncertain' and happened_at <= ${bind(overdueBefore)}) as overdue
         from (
           select c.pos, c.happened_at, c.agent_key, c.control_key, g.status, g.findings,
             floor((c.happened_at - ${bind(start)}) / ${bind(step)})::int as bucket
           from claims c, ${gradeAsOf(seq)} where ${conditions}
         ) graded group by grouping sets (bucket, agent_key, control_key, findings)
       ), ranked as (
         select *, count(*) over (partition by facet) as groups,
           row_number() over (partition by facet order by contradicted desc, claims desc, pos) as rank from counted
       )
       select *, ${ofClaim('derived', view, 'ranked.pos')} as derived from ranked
       where facet in ('bucket', 'findings') or rank <= ${LISTED_GROUPS} order by rank`,
      values,
    );
  }

  private async named({ ws }: Moment, groups: Group[], field: 'agent' | 'control'): Promise<Overview['agents']> {
    const seqs = groups.map(({ pos }) => Math.floor(pos / LIMITS.claimsPerEvent));
    const entries = await collect(new Ledger(this.database, ws).at<'claim'>(seqs));
    const items = groups.map((group, at) => {
      const { event } = group.derived === null ? entries[at]! : (JSON.parse(group.derived) as DerivedClaim);
      return { name: event[field], ...sum([group]) };
    });
    return { items, total: groups[0]?.groups ?? 0 };
  }

  private async unreachable({ view, seq }: Moment): Promise<Overview['unreachable']> {
    const side = (until: string) => `(select pos, grade from grades g where view = $1 and seq <= $2 and ${until}
      and status = 'uncertain' and findings <> '{}' and 'unverifiable' = any(findings) order by pos desc limit $3)`;
    const rows = await this.database.query<{ id: string; grade: string }>(
      `select encode(${ofClaim('id', '$1', 'g.pos')}, 'hex') as id, grade
       from (${side('until is null')} union all ${side('until > $2')} order by pos desc limit $3) g order by pos desc`,
      [view, seq, UNVERIFIABLE_CLAIMS],
    );
    return unreachableIn(rows.map(({ id, grade }) => ({ id, ...(JSON.parse(grade) as Grade) })));
  }
}
