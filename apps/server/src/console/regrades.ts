import { Injectable } from '@nestjs/common';
import type { Page, Regraded } from '@readback/contracts';
import { Database } from '@readback/platform';
import { Claims } from '../claims/claims';
import { claimAt, gradeAsOf } from '../claims/list-statement';
import { type Moment, pageOfRows } from '../moments/moment';

type Row = { pos: number; id: string } & Regraded['was'];

@Injectable()
export class Regrades {
  constructor(
    private readonly database: Database,
    private readonly claims: Claims,
  ) {}

  /** Only the grades that were in force at `seq` and have since been replaced are looked at. */
  async since(moment: Moment, seq: number, limit: number): Promise<Page<Regraded>> {
    const rows = await this.database.query<Row>(
      `select c.pos, (select encode(id, 'hex') from (values (c.pos)) p (place), ${claimAt('$1', 'place')}) as id, c.level, c.status
       from grades c, ${gradeAsOf('$3')}
       where c.view = $1 and c.seq <= $2 and c.until > $2 and c.until <= $3 and c.pos < $4
         and (c.level, c.status) <> (g.level, g.status)
       order by c.pos desc limit $5`,
      [moment.view, seq, moment.seq, moment.after?.[0] ?? Number.MAX_SAFE_INTEGER, limit + 1],
    );
    const page = pageOfRows(
      moment,
      rows,
      limit,
      ({ pos }) => pos,
      (row) => row,
    );
    const items: Regraded[] = [];
    for (const { id, level, status } of page.items)
      items.push({ ...(await this.claims.get(moment, id)), was: { level, status } });
    return { ...page, items };
  }
}
