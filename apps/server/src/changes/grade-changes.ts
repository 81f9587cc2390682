import { Injectable } from '@nestjs/common';
import type { GradedClaim, Status } from '@readback/contracts';
import { posOf } from '@readback/domain';
import { Database } from '@readback/platform';
import { Claims } from '../claims/claims';
import { CLAIM_COLUMNS, type ClaimRow } from '../claims/list-statement';
import { numbers } from '../schema/keys';
import type { Moment } from '../moments/moment';
import { gradedClaims } from './graded-claims';
import { lastWhole, type Position } from './position';

export type Workspace = Pick<Moment, 'workspace' | 'ws'>;
export type GradeKey = Position & { previous: Status | null };

const PAGE_CLAIMS = 200;

// Named inside each statement, since a rebuild may put another view in its place at any time.
const LIVE_VIEW = '(select view from workspaces where id = $1)';

/** The live view's grades in the order in which they were given. */
@Injectable()
export class GradeChanges {
  constructor(
    private readonly database: Database,
    private readonly claims: Claims,
  ) {}

  /** A grade is its claim's first, or it ends another. Both have an index, so the write path keeps none for this. */
  keys({ ws }: Workspace, after: Position, upTo: number, limit: number): Promise<GradeKey[]> {
    const from = lastWhole(after) + 1;
    return this.database.query<GradeKey>(
      `select * from (
         select g.seq, c.pos, null as previous from claims c,
           lateral (select seq from grades where view = c.view and pos = c.pos order by seq limit 1) g
         where c.view = ${LIVE_VIEW} and c.pos >= $2 and c.pos < $3
         union all
         select until, pos, status from grades where view = ${LIVE_VIEW} and until >= $4 and until <= $5
       ) change where (seq, pos) > ($6, $7) order by seq, pos limit $8`,
      [ws, posOf(from), posOf(upTo + 1), from, upTo, after.seq, after.pos, limit],
    );
  }

  /** The claim at each key, in order, a bounded number at a time. */
  async *at(where: Workspace, keys: GradeKey[]): AsyncGenerator<[Position, GradedClaim]> {
    for (let start = 0; start < keys.length; start += PAGE_CLAIMS) {
      const page = keys.slice(start, start + PAGE_CLAIMS);
      const rows = await this.database.query<ClaimRow & { at: number }>(
        `select ${CLAIM_COLUMNS}, k.at from unnest($2::bigint[], $3::bigint[]) with ordinality k (pos, seq, at),
         lateral (select * from claims where view = ${LIVE_VIEW} and pos = k.pos order by pos limit 1) c,
         lateral (select * from grades where view = c.view and pos = k.pos and seq = k.seq order by seq limit 1) g
         order by k.at`,
        [where.ws, numbers(page.map(({ pos }) => pos)), numbers(page.map(({ seq }) => seq))],
      );
      while (rows.length > 0) {
        const graded = await this.claims.load(where, rows);
        const loaded = rows.splice(0, graded.length).map(({ at }) => page[at - 1]!);
        const changes = graded.map((change, at) => ({ ...change, previous: loaded[at]!.previous ?? undefined }));
        const claims = await gradedClaims(this.database, where.workspace, changes);
        for (const [at, claim] of claims.entries()) yield [loaded[at]!, claim];
      }
    }
  }
}
