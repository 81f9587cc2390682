import { ref } from '@readback/domain';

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
