import { STATUSES } from '@readback/contracts';
import { posOf, ref } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { claimAt, gradeAsOf, supersededAsOf } from '../claims/list-statement';
import { all, Parameters } from '../schema/conditions';
import type { Moment } from '../moments/moment';
import { type Facet, FACETS, FINEST_MS, type Group, type GroupKey, Stretch } from './stretch';

export interface Period {
  /** Only claims that happened then or later count. */
  from?: number;
  /** An uncertain claim that happened then or earlier is overdue. */
  overdueBefore: number;
}

export interface Counted {
  stretch: Stretch;
  overdue: number;
}

type Row = Group & Record<Facet, GroupKey> & { facet: Facet; first: number; last: number; overdue: number };

const CORRECTION = ref.supersedes('');
const FACET = `case ${FACETS.map((facet) => `when grouping(${facet}) = 0 then '${facet}'`).join(' ')} end`;
const TALLY = STATUSES.map((status) => `sum(weight * (status = '${status}')::integer) as ${status}`).join(', ');

/**
 * What the entries from `start` up to `end` did: each claim that they made, regraded or superseded counts as it stood
 * after them, less as it stood before. It has no join that stale statistics could make quadratic.
 */
export async function countStretch(
  sql: Sql,
  moment: Pick<Moment, 'ws' | 'view'>,
  start: number,
  end: number,
  period?: Period,
): Promise<Counted> {
  const { values, bind, compare } = new Parameters();
  const [ws, view, firstPos] = [bind(moment.ws), bind(moment.view), bind(posOf(start))];
  const [before, after] = [`${bind(start - 1)}::bigint`, `${bind(end - 1)}::bigint`];
  const id = `substr(ref, ${CORRECTION.length + 1})`;
  const rows = await sql.query<Row>(
    `with older as (
       select pos from grades where view = ${view} and until > ${before} and until <= ${after}
       union
       select c.pos from refs, lateral (select * from claims where id_key = ('x' || ${id})::bit(52)::bigint offset 0) c
       where ws = ${ws} and ref like '${CORRECTION}%' and seq > ${before} and seq <= ${after} and c.view = ${view} and c.id = decode(${id}, 'hex')
     ), touched as (
       select *, ${after} as edge, 1 as sign from claims where view = ${view} and pos >= ${firstPos} and pos < ${bind(posOf(end))}
       union all
       select c.*, side.* from (select pos from older where pos < ${firstPos} offset 0) o, ${claimAt(view, 'o.pos')},
         (values (${before}, -1), (${after}, 1)) side
     )
     select ${FACET} as facet, ${FACETS.join()}, ${TALLY}, min(pos) as pos, min(happened_at) as first, max(happened_at) as last,
       sum(weight * (status = 'uncertain' and happened_at <= ${bind(period?.overdueBefore ?? 0)})::integer) as overdue
     from (
       select c.pos, c.happened_at, floor(c.happened_at / ${FINEST_MS}) * ${FINEST_MS} as time, c.agent_key as agent,
         c.control_key as control, array_to_string(g.findings, ',') as findings, g.status,
         c.sign * (g.status = 'contradicted' or not ${supersededAsOf(ws, 'c.edge')})::integer as weight
       from touched c, ${gradeAsOf('c.edge')} where ${all(compare('c.happened_at', '>=', period?.from))} offset 0
     ) graded group by grouping sets (${FACETS.join()})`,
    values,
  );
  const counted = { stretch: new Stretch(), overdue: 0 };
  for (const row of rows) {
    counted.stretch.cover(row.first, row.last);
    counted.stretch.add(row.facet, row[row.facet], row);
    if (row.facet === 'time') counted.overdue += row.overdue;
  }
  return counted;
}
