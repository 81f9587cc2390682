import type { claimRoutes, QueryOf } from '@readback/contracts';
import { posOf } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { all, Parameters } from '../schema/conditions';
import { plain, runKey, textKey } from '../schema/keys';
import type { Moment } from '../moments/moment';
import { SEARCH_LANGUAGE } from '../views/store-changes';
import { blocksOfPeriod } from './blocks';
import { CLAIM_COLUMNS, claimAt, type ClaimRow, gradeAsOf, supersededAsOf } from './list-statement';

// The planner has no statistics by view, and takes each to be small. So these statements leave it one way to go.

export type ClaimQuery = Partial<QueryOf<typeof claimRoutes.list>> & { limit: number };

/** Fewer claims than this are read one by one, whatever else is asked of them. */
const FEW_CLAIMS = 2_000;

/**
 * The grades that were in force at a seq and have been replaced, and a few more. A grade that lasted for under e^n
 * entries ended within that many of the seq, so one short stretch of an index for each n holds them all.
 */
const replacedSince = (view: string, seq: string): string =>
  `(select g.* from generate_series(0, 27) span, lateral (
     select * from grades where view = ${view} and floor(ln(until - seq))::integer = span
       and until > ${seq} and until <= ${seq} + ceil(exp(span + 1))::bigint order by until offset 0
   ) g)`;

/** Each distinct `findings` of a view's current grades, as `s`, by one step through an index for each. */
function findingSets(view: string): string {
  const next = (after?: string) =>
    `select findings from grades where view = ${view} and until is null and findings <> '{}' and ${all(after)} order by findings limit 1`;
  return `(with recursive sets as ((${next()}) union all select next.* from sets, lateral (${next('findings > sets.findings')}) next) table sets) s`;
}

/** The filters for which an index lists the claims `c` in order. */
const byName = ({ compare, keyed }: Parameters, query: ClaimQuery) => [
  keyed('c.run_key', query.run, runKey),
  keyed('c.scope_key', query.scope_key, textKey),
  keyed('c.agent_key', query.agent, textKey),
  keyed('c.control_key', query.control, textKey),
  compare('c.source_type', '=', query.source_type),
];

/** Whether the filters by name leave few claims. */
async function namesFew(sql: Sql, { view }: Moment, query: ClaimQuery): Promise<boolean> {
  const parameters = new Parameters();
  const filters = byName(parameters, query);
  if (!filters.some(Boolean)) return false;
  const text = `select from claims c where ${all(`view = ${parameters.bind(view)}`, ...filters)} offset ${FEW_CLAIMS} limit 1`;
  return (await sql.query(text, parameters.values)).length === 0;
}

/** The parts that every statement for a query shares. */
function partsOf(moment: Moment, query: ClaimQuery) {
  const parameters = new Parameters();
  const { bind, compare, keyed } = parameters;
  const [view, seq, finding] = [bind(moment.view), bind(moment.seq), query.finding && bind(query.finding)];
  const ofClaim = all(
    ...byName(parameters, query),
    compare('c.happened_at + 0', '>=', query.from),
    compare('c.happened_at + 0', '<=', query.to),
  );
  const ofGrade = all(
    keyed('g.entity_key', query.entity, textKey),
    compare('g.status', '=', query.status),
    compare('g.level', '=', query.level),
    finding && `${finding} = any(g.findings)`,
    !query.superseded && query.status !== 'contradicted' && `not ${supersededAsOf(bind(moment.ws), seq)}`,
  );
  // A limit that the planner cannot see makes it walk an index in order, where it might sort all that the index holds.
  return { parameters, view, seq, finding, ofClaim, ofGrade, limit: `(select ${bind(query.limit + 1)}::integer)` };
}

/** Every match is ranked, and only the best ones' grades are read. */
async function search(sql: Sql, moment: Moment, query: ClaimQuery, q: string): Promise<ClaimRow[]> {
  const { parameters, view, seq, ofClaim, ofGrade, limit } = partsOf(moment, query);
  const { bind, values } = parameters;
  const words = `websearch_to_tsquery('${SEARCH_LANGUAGE}', ${bind(plain(q))})`;
  const matches = (await namesFew(sql, moment, query))
    ? `view = ${view} and ts_match_vq(search, ${words})`
    : `view + 0 = ${view} and numnode(${words}) > 0
       and (search || array_to_tsvector(array[' ' || view::text])) @@ (${words} && ${bind(`' ${moment.view}'`)}::tsquery)`;
  const [pos, rank = 0] = moment.after ?? [];
  const later = pos !== undefined && `(rank, pos) < (${bind(rank)}::float8, ${bind(pos)})`;
  const ranked = `select * from (
    select view, pos, id, derived, ts_rank(search, ${words}, 1)::float8 as rank from claims c
    where ${matches} and pos + 0 < ${bind(posOf(moment.seq + 1))}::bigint and ${ofClaim}
  ) matches where ${all(later)} order by rank desc, pos desc offset 0`;
  return sql.query(
    `select ${CLAIM_COLUMNS}, c.rank from (${ranked}) c, ${gradeAsOf(seq)} where ${ofGrade} order by c.rank desc, c.pos desc limit ${limit}`,
    values,
  );
}

/** Walks the index of whichever table the filters narrow most. */
async function list(sql: Sql, moment: Moment, query: ClaimQuery): Promise<ClaimRow[]> {
  const { parameters, view, seq, finding, ofClaim, ofGrade, limit } = partsOf(moment, query);
  const { bind, values } = parameters;
  const [after, isOldestFirst] = [moment.after?.[0], query.order === 'oldest'];
  const size = posOf(moment.seq + 1);
  const inView = (pos: number) => Math.max(0, Math.min(size, pos));
  const [lowest, end] =
    after === undefined ? [0, size] : isOldestFirst ? [inView(after + 1), size] : [0, inView(after)];
  const [start, stop] = [`${bind(lowest)}::bigint`, `${bind(end)}::bigint`];
  const filtersGrades = (query.entity ?? query.status ?? query.level ?? query.finding) !== undefined;
  const lead = filtersGrades && query.run === undefined && !(await namesFew(sql, moment, query)) ? 'g' : 'c';
  const order = `pos ${isOldestFirst ? 'asc' : 'desc'} limit ${limit}`;

  const page = (from: string, inForce?: string, within = [start, stop]) =>
    `(select ${CLAIM_COLUMNS.replace('c.pos', `${lead}.pos`)} from ${from}
      where ${lead}.view = ${view} and ${lead}.pos >= ${within[0]} and ${lead}.pos < ${within[1]} and ${all(ofClaim, ofGrade, inForce)}
      order by ${lead}.${order})`;
  // A lateral join keeps the order of its blocks.
  const walk = (from: string, inForce?: string) =>
    (query.from ?? query.to) === undefined || query.run !== undefined
      ? page(from, inForce)
      : `(select page.* from ${blocksOfPeriod(parameters, view, query, isOldestFirst ? [lowest, end] : [end, lowest])} b,
          lateral ${page(from, inForce, [`greatest(b.start, ${start})`, `least(b.stop, ${stop})`])} page limit ${limit})`;
  if (lead === 'c') return sql.query(walk(`claims c, ${gradeAsOf(seq)}`), values);

  const [claim, given] = [claimAt('g.view', 'g.pos'), `g.seq <= ${seq}`];
  const grades = (inForce: string) => walk(`grades g, ${claim}`, `${given} and ${inForce}`);
  if (query.entity !== undefined) return sql.query(grades(`coalesce(g.until > ${seq}, true)`), values);
  const current = finding
    ? `(select page.* from ${findingSets(view)}, lateral ${grades("g.until is null and g.findings <> '{}' and g.findings = s.findings")} page
        where ${finding} = any(s.findings))`
    : grades('g.until is null');
  const replaced = page(`${replacedSince(view, seq)} g, ${claim}`, `${given} and g.until > ${seq}`);
  return sql.query(`${current} union all ${replaced} order by ${order}`, values);
}

/** A page of claims, and one row more. */
export function selectClaims(sql: Sql, moment: Moment, query: ClaimQuery): Promise<ClaimRow[]> {
  // PostgreSQL reads each hyphen before a word as one more negation, and refuses a deep stack of them.
  const q = query.q?.trim().replace(/-[^\p{L}\p{N}"]*-/gu, ' ');
  return q ? search(sql, moment, query, q) : list(sql, moment, query);
}
