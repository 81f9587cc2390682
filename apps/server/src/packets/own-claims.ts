import { Injectable } from '@nestjs/common';
import { isoTime, LIMITS } from '@readback/contracts';
import { Database } from '@readback/platform';
import { Ledger } from '../ledger/ledger';
import type { Moment } from '../moments/moment';
import type { DerivedClaim } from '../views/store-changes';
import type { Findings } from './assemble';
import type { Bindings } from './metric-statement';
import type { Survey } from './survey';

/** The fields of a claim that the built-in template's segments stand for, in their order. */
const SEGMENTS = ['agent', 'control'] as const;
const TOLERANCE = { max_lag: '1m', silent_after: '15m' };

/** A cutoff on the ledger, and the ledger's watermark when it was chosen. */
export interface LedgerCutoff {
  time: number;
  seq: number;
  watermark: number;
}

export const ledgerBindings = ({ ws }: Moment, { seq }: LedgerCutoff): Bindings =>
  new Map([
    ['workspace', { value: ws, type: 'integer' }],
    ['cutoff_seq', { value: seq, type: 'bigint' }],
  ]);

/** What is particular to a packet over the workspace's own claims. */
@Injectable()
export class OwnClaims {
  constructor(private readonly database: Database) {}

  async findings(moment: Moment, cutoff: LedgerCutoff, survey: Survey): Promise<Findings> {
    for (const [at, field] of SEGMENTS.entries()) {
      const cells = survey.cells[0]!.filter(({ segment, label }) => segment === at && label !== null);
      const names = await this.names(moment, field, [...new Set(cells.map(({ label }) => label!))]);
      for (const cell of cells) cell.label = names.get(cell.label!)!;
    }
    return {
      ...survey,
      as_of: isoTime(Date.now()),
      data_cutoff: isoTime(cutoff.time),
      data_cutoff_seq: cutoff.seq,
      readings: [{ name: 'ledger', watermark: Math.min(cutoff.watermark, cutoff.time) }],
      tolerance: TOLERANCE,
      segmentNames: [...SEGMENTS],
    };
  }

  /** The view holds only the key of an agent or a control, so its name is read from the first claim with that key. */
  private async names({ ws }: Moment, field: (typeof SEGMENTS)[number], keys: string[]): Promise<Map<string, string>> {
    const rows = await this.database.query<{ key: string; pos: number; derived: string | null }>(
      `select key::text, pos, derived from unnest($2::bigint[]) key, lateral (
         select pos, derived from claims where view = (select view from workspaces where id = $1) and ${field}_key = key
         order by pos limit 1) claim`,
      [ws, keys],
    );
    const names = new Map<string, string>();
    for (const { key, derived } of rows)
      if (derived) names.set(key, (JSON.parse(derived) as DerivedClaim).event[field]!);
    const keyAt = new Map(
      rows.flatMap(({ key, pos, derived }) => (derived ? [] : [[pos / LIMITS.claimsPerEvent, key]])),
    );
    for await (const entries of new Ledger(this.database, ws).at<'claim'>([...keyAt.keys()]))
      for (const { seq, event } of entries) names.set(keyAt.get(seq)!, event[field]!);
    return names;
  }
}
