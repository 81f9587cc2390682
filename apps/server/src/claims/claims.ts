import { Injectable } from '@nestjs/common';
import { type Claim, LIMITS, type Page, ReadbackError } from '@readback/contracts';
import type { Grade } from '@readback/domain';
import { Database } from '@readback/platform';
import { ENTRY_COLUMNS, entryAt, type EntryRow, withEvents } from '../ledger/rows';
import { passes } from '../schema/conditions';
import { idKey, numbers } from '../schema/keys';
import { type Moment, pageOf } from '../moments/moment';
import type { DerivedClaim } from '../views/store-changes';
import { type Graded, present } from './present';
import { CLAIM_COLUMNS, type ClaimRow, gradeAsOf } from './list-statement';
import { type ClaimQuery, selectClaims } from './select-claims';
import { supersedersOf } from './superseders';

const seqOf = ({ pos }: ClaimRow) => Math.floor(pos / LIMITS.claimsPerEvent);

const fits = (claim: Claim, query: ClaimQuery) =>
  passes(claim.run, query.run) &&
  passes(claim.scope_key, query.scope_key) &&
  passes(claim.agent, query.agent) &&
  passes(claim.entity, query.entity) &&
  passes(claim.control?.id, query.control);

@Injectable()
export class Claims {
  constructor(private readonly database: Database) {}

  async list(moment: Moment, query: ClaimQuery): Promise<Page<Claim>> {
    const rows = await selectClaims(this.database, moment, query);
    const graded = await this.load(moment, rows.slice(0, query.limit));
    const claims = await this.present(moment, graded);
    const last = rows.length > graded.length ? rows[graded.length - 1] : undefined;
    return pageOf(
      moment,
      claims.filter((claim) => fits(claim, query)),
      last && (last.rank === undefined ? [last.pos] : [last.pos, last.rank]),
    );
  }

  async find(moment: Moment, id: string): Promise<Claim | undefined> {
    return (await this.present(moment, await this.load(moment, await this.rowsOf(moment, id, gradeAsOf('$4')))))[0];
  }

  async get(moment: Moment, id: string): Promise<Claim> {
    return found(await this.find(moment, id));
  }

  /** The claim as it stood when it took each of its grades. */
  async history(moment: Moment, id: string, limit: number): Promise<Page<Claim>> {
    const versions =
      'lateral (select * from grades where view = c.view and pos = c.pos and seq <= $4 and seq > $5 order by seq limit $6) g';
    const rows = await this.rowsOf(moment, id, versions, [moment.after?.[0] ?? -1, limit + 1]);
    if (!moment.after) found(rows[0]);
    const graded = await this.load(moment, rows.slice(0, limit));
    const corrected = (await supersedersOf(this.database, moment.workspace, [id], moment.seq)).size > 0;
    const items: Claim[] = [];
    for (const version of graded) {
      const by = corrected
        ? (await supersedersOf(this.database, moment.workspace, [id], version.seq)).get(id)
        : undefined;
      items.push(present(version, by ?? [], version.recordedAt));
    }
    return pageOf(moment, items, rows.length > graded.length ? [graded.at(-1)!.seq] : undefined);
  }

  private async rowsOf({ view, seq }: Moment, id: string, grades: string, values: number[] = []): Promise<ClaimRow[]> {
    if (!/^[0-9a-f]{64}$/.test(id)) return [];
    return this.database.query<ClaimRow>(
      `select ${CLAIM_COLUMNS} from (select * from claims where id_key = $2 offset 0) c, ${grades}
       where c.view = $1 and c.id = decode($3, 'hex') order by g.seq`,
      [view, idKey(id), id, seq, ...values],
    );
  }

  /** Joins rows to their claims' events. Gives fewer than it was given rather than grow past a few megabytes. */
  async load({ ws }: Pick<Moment, 'ws'>, rows: ClaimRow[]): Promise<Graded[]> {
    if (rows.length === 0) return [];
    const text = `select ${ENTRY_COLUMNS} from unnest($2::bigint[]) s, ${entryAt('$1', 's')}`;
    const entries = await this.database.query<EntryRow>(text, [ws, numbers(rows.map(seqOf))]);
    // A derived claim needs only the time of the entry that made it.
    rows.forEach(
      ({ derived }, at) => derived !== null && Object.assign(entries[at]!, { event: '{}', bytes: derived.length }),
    );
    for await (const page of withEvents<'claim'>(this.database, ws, entries)) {
      return page.map((entry, at) => {
        const { id, derived, seq, recorded_at, grade } = rows[at]!;
        const subject = derived === null ? entry : { ...entry, id, ...(JSON.parse(derived) as DerivedClaim) };
        return { subject, seq, recordedAt: recorded_at, grade: JSON.parse(grade) as Grade };
      });
    }
    return [];
  }

  private async present({ workspace, seq, time }: Moment, graded: Graded[]): Promise<Claim[]> {
    const superseders = await supersedersOf(
      this.database,
      workspace,
      graded.map(({ subject }) => subject.id),
      seq,
    );
    return graded.map((claim) => present(claim, superseders.get(claim.subject.id) ?? [], time));
  }
}

export function found<T>(claim: T | undefined): T {
  if (claim === undefined) throw new ReadbackError('not_found', 'no claim has this id');
  return claim;
}
