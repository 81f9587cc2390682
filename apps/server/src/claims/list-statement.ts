import type { claimRoutes, QueryOf } from '@readback/contracts';
import { posOf, ref } from '@readback/domain';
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

/**
 * The grades that were in force at a seq and have been replaced, and a few more. A grade that lasted for under e^n
 * entries ended within that many of the seq, so one short stretch of an index for each n holds them all.
 */
const replacedSince = (view: string, seq: string): string =>
  `(select g.* from generate_series(0, 27) span, lateral (
     select * from grades where view = ${view} and floor(ln(until - seq))::integer = span
       and until > ${seq} and until <= ${seq} + ceil(exp(span + 1))::bigint order by until offset 0
   ) g)`;

/** Selects a page of claims, and one row more. It walks the index of whichever table the filters narrow most. */
export function listStatement(moment: Moment, query: ClaimQuery): [string, unknown[]] {
  const { values, bind, compare, keyed } = new Parameters();
  const [view, seq, limit] = [bind(moment.view), bind(moment.seq), bind(query.limit + 1)];
  // PostgreSQL reads each hyphen before a word as one more negation, and refuses a deep stack of them.
  const q = query.q?.trim().replace(/-[^\p{L}\p{N}"]*-/gu, ' ');
  const [direction, beyond] = query.order === 'oldest' ? ['asc', '>'] : ['desc', '<'];
  const byGrade =
    !q &&
    query.run === undefined &&
    query.scope_key === undefined &&
    (query.entity ?? query.status ?? query.level ?? query.finding) !== undefined;
  const lead = byGrade ? 'g' : 'c';
  const hidesSuperseded = !query.superseded && query.status !== 'contradicted';

  const ofClaim = all(
    `${lead}.view = ${view}`,
    compare(`${lead}.pos`, '<', posOf(moment.seq + 1)),
    !q && compare(`${lead}.pos`, beyond, moment.after?.[0]),
    keyed('c.run_key', query.run, runKey),
    keyed('c.scope_key', query.scope_key, textKey),
    keyed('c.agent_key', query.agent, textKey),
    keyed('c.control_key', query.control, textKey),
    compare('c.source_type', '=', query.source_type),
    compare('c.happened_at', '>=', query.from),
    compare('c.happened_at', '<=', query.to),
  );
  const ofGrade = all(
    keyed('g.entity_key', query.entity, textKey),
    compare('g.status', '=', query.status),
    compare('g.level', '=', query.level),
    query.finding && `g.findings <> '{}' and ${bind(query.finding)} = any(g.findings)`,
    hidesSuperseded &&
      `not exists (select from refs where ws = ${bind(moment.ws)} and ref = ${bind(ref.supersedes(''))} || encode(c.id, 'hex') and seq <= ${seq} offset 0)`,
  );

  if (q) {
    const words = `websearch_to_tsquery('${SEARCH_LANGUAGE}', ${bind(plain(q))})`;
    const [pos, rank = 0] = moment.after ?? [];
    const later = pos !== undefined && `(rank, pos) < (${bind(rank)}::float8, ${bind(pos)})`;
    // Ranking first means that only the best matches' grades are read.
    const ranked = `select * from (
      select view, pos, id, derived, ts_rank(search, ${words}, 1)::float8 as rank from claims c where ${ofClaim} and search @@ ${words}
    ) matches where ${all(later)} order by rank desc, pos desc offset 0`;
    return [
      `select ${CLAIM_COLUMNS}, c.rank from (${ranked}) c, ${gradeAsOf(seq)} where ${ofGrade} order by c.rank desc, c.pos desc limit ${limit}`,
      values,
    ];
  }
  const page = (from: string, inForce?: string) =>
    `(select ${CLAIM_COLUMNS.replace('c.pos', `${lead}.pos`)} from ${from} where ${all(ofClaim, ofGrade, inForce)} order by ${lead}.pos ${direction} limit ${limit})`;
  if (!byGrade) return [page(`claims c, ${gradeAsOf(seq)}`), values];

  const from = (grades: string) =>
    `${grades} g, lateral (select * from claims where view = g.view and pos = g.pos order by pos limit 1) c`;
  const closed = query.entity === undefined ? replacedSince(view, seq) : 'grades';
  const current = page(from('grades'), `g.seq <= ${seq} and g.until is null`);
  const replaced = page(from(closed), `g.seq <= ${seq} and g.until > ${seq}`);
  return [`${current} union all ${replaced} order by pos ${direction} limit ${limit}`, values];
}
