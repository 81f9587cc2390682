import type { ChangeQuery, GradedClaim } from '@readback/sdk';
import { connect } from '../connect';
import { type ListOptions, queryOf } from '../options';
import { clipped } from '../output/table';
import { jsonText, plain, warn, write } from '../output/terminal';
import { findingCodes } from './describe-claim';

const LATEST_SHOWN = 10;

const lineOf = (claim: GradedClaim) =>
  plain(
    [
      claim.graded_at,
      claim.status.padEnd('contradicted'.length),
      claim.level.padEnd('confirmed'.length),
      claim.id,
      `said: ${clipped(claim.summary)}`,
      `tested: ${clipped(claim.assertion)}`,
      ...findingCodes(claim),
    ].join('  '),
  );

/** Like `tail -f`: the latest claims that match, and from that very entry on each grade that does. */
export async function followClaims({ json, limit = LATEST_SHOWN, ...filters }: ListOptions): Promise<void> {
  // It outlasts any outage of a server that has answered once.
  const { claims, changes } = connect({ retryMs: Infinity });
  const query = queryOf<Omit<ChangeQuery, 'after_seq' | 'only' | 'type'>>(filters);
  const show = (claim: GradedClaim) => write(`${json ? jsonText(claim) : lineOf(claim)}\n`);
  const { items, as_of_seq } = await claims.list({ ...query, limit });
  for (const claim of items.reverse()) if (!(await show(claim))) return;
  warn(`Following from seq ${as_of_seq}. Ctrl-C stops.`);
  for await (const change of changes.follow({ ...query, only: 'grade', after_seq: as_of_seq })) {
    if (change.event === 'grade' && !(await show(change.data))) return;
  }
}
