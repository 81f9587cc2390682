import type { claimRoutes, QueryOf } from '@readback/contracts';
import { posOf, ref } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { all, Parameters } from '../schema/conditions';
import { plain, runKey, textKey } from '../schema/keys';
import type { Moment } from '../views/moment';
import { SEARCH_LANGUAGE } from '../views/store-changes';

export type ClaimQuery = Partial<QueryOf<typeof claimRoutes.list>> & { limit: number };

export interface ClaimRow {
  pos: number;
  id: string;
  derived: string | null;
  seq: number;
  recorded_at: number;
  grade: string;
  rank?: number;
}

/** The columns of a ClaimRow, from `claims c` and `grades g`. */
export const CLAIM_COLUMNS = `c.pos, encode(c.id, 'hex') as id, c.derived, g.seq, g.recorded_at, g.grade`;

/** Joins each claim `c` to its grade `g` as of a seq. */
export const gradeAsOf = (seq: string): string =>
  `lateral (select * from grades where view = c.view and pos = c.pos and seq <= ${seq} order by seq desc limit 1) g`;

/** The claim `c` at a position. The ordering keeps the look-up on the primary key, whatever the statistics say. */
export const claimAt = (view: string, pos: string): string =>
  `lateral (select * from claims where view = ${view} and pos = ${pos} order by pos limit 1) c`;

/** Whether the claim `c` had been superseded by a seq. */
export const supersededAsOf = (ws: string, seq: string): string =>
  `exists (select from refs where ws = ${ws} and ref = '${ref.supersedes('')}' || encode(c.id, 'hex') and seq <= ${seq} offset 0)`;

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

/** The filters that the row of a claim `c` decides. */
const claimFilters = ({ compare, keyed }: Parameters, query: ClaimQuery) => [
  keyed('c.run_key', query.run, runKey),
  keyed('c.scope_key', query.scope_key, textKey),
  keyed('c.agent_key', query.agent, textKey),
  keyed('c.control_key', query.control, textKey),
  compare('c.source_type', '=', query.source_type),
  compare('c.happened_at', '>=', query.from),
  compare('c.happened_at', '<=', query.to),
];

/** Fewer claims than this are read one by one, rather than looked for among the grades. */
const FEW_CLAIMS = 2_000;

/** Whether a list is best walked by an index of the grades. With filters on both tables, a bounded count decides. */
async function leadsByGrade(sql: Sql, { view }: Moment, query: ClaimQuery): Promise<boolean> {
  const filtersGrades = (query.entity ?? query.status ?? query.level ?? query.finding) !== undefined;
  if (!filtersGrades || query.run !== undefined) return false;
  const parameters = new Parameters();
  const filters = claimFilters(parameters, query);
  if (!filters.some(Boolean)) return true;
  const text = `select from claims c where ${all(`view = ${parameters.bind(view)}`, ...filters)} offset ${FEW_CLAIMS} limit 1`;
  return (await sql.query(text, parameters.values)).length > 0;
}

/** A page of claims, and one row more. It walks the index of whichever table the filters narrow most. */
export async function selectClaims(sql: Sql, moment: Moment, query: ClaimQuery): Promise<ClaimRow[]> {
  const parameters = new Parameters();
  const { values, bind, compare, keyed } = parameters;
  const [view, seq, limit] = [bind(moment.view), bind(moment.seq), bind(query.limit + 1)];
  // PostgreSQL reads each hyphen before a word as one more negation, and refuses a deep stack of them.
  const q = query.q?.trim().replace(/-[^\p{L}\p{N}"]*-/gu, ' ');
  const [direction, beyond] = query.order === 'oldest' ? ['asc', '>'] : ['desc', '<'];
  const byGrade = !q && (await leadsByGrade(sql, moment, query));
  const lead = byGrade ? 'g' : 'c';
  const hidesSuperseded = !query.superseded && query.status !== 'contradicted';

  const ofClaim = all(
    `${lead}.view = ${view}`,
    compare(`${lead}.pos`, '<', posOf(moment.seq + 1)),
    !q && compare(`${lead}.pos`, beyond, moment.after?.[0]),
    ...claimFilters(parameters, query),
  );
  const finding = query.finding && bind(query.finding);
  const ofGrade = all(
    keyed('g.entity_key', query.entity, textKey),
    compare('g.status', '=', query.status),
    compare('g.level', '=', query.level),
    finding && `${finding} = any(g.findings)`,
    hidesSuperseded && `not ${supersededAsOf(bind(moment.ws), seq)}`,
  );

  if (q) {
    const words = `websearch_to_tsquery('${SEARCH_LANGUAGE}', ${bind(plain(q))})`;
    const [pos, rank = 0] = moment.after ?? [];
    const later = pos !== undefined && `(rank, pos) < (${bind(rank)}::float8, ${bind(pos)})`;
    // Ranking first means that only the best matches' grades are read.
    const ranked = `select * from (
      select view, pos, id, derived, ts_rank(search, ${words}, 1)::float8 as rank from claims c where ${ofClaim} and search @@ ${words}
    ) matches where ${all(later)} order by rank desc, pos desc offset 0`;
    return sql.query(
      `select ${CLAIM_COLUMNS}, c.rank from (${ranked}) c, ${gradeAsOf(seq)} where ${ofGrade} order by c.rank desc, c.pos desc limit ${limit}`,
      values,
    );
  }
  const page = (from: string, inForce?: string) =>
    `(select ${CLAIM_COLUMNS.replace('c.pos', `${lead}.pos`)} from ${from} where ${all(ofClaim, ofGrade, inForce)} order by ${lead}.pos ${direction} limit ${limit})`;
  if (!byGrade) return sql.query(page(`claims c, ${gradeAsOf(seq)}`), values);

  const given = (grades: string, until: string) =>
    page(`${grades} g, ${claimAt('g.view', 'g.pos')}`, `g.seq <= ${seq} and ${until}`);
  if (query.entity !== undefined) return sql.query(given('grades', `coalesce(g.until > ${seq}, true)`), values);
  const current = finding
    ? `(select page.* from ${findingSets(view)}, lateral ${given('grades', "g.until is null and g.findings <> '{}' and g.findings = s.findings")} page where ${finding} = any(s.findings))`
    : given('grades', 'g.until is null');
  const replaced = given(replacedSince(view, seq), `g.until > ${seq}`);
  return sql.query(`${current} union all ${replaced} order by pos ${direction} limit ${limit}`, values);
}
