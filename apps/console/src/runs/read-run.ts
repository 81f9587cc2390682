import type { Readback, RunReport } from '@readback/sdk';
import type { Moment } from '../shell/address';
import { gather } from '../shell/reads';
import type { RunEvidence } from './timeline';

export type ReadRun = RunEvidence & { report: RunReport };

/** All of a run as of one entry. Entries never change, so those that are `known` are not fetched again. */
export async function readRun(client: Readback, run: string, moment: Moment, known?: ReadRun): Promise<ReadRun> {
  const report = await client.runs.get(run, moment);
  const pinned = { run, view: moment.view, as_of_seq: report.as_of_seq };
  const before = known?.entries ?? [];
  const [added, claims] = await Promise.all([
    gather(client.events.all({ ...pinned, after_seq: before.at(-1)?.seq })),
    report.claims.length < report.counts.claims
      ? gather(client.claims.all({ ...pinned, superseded: true, order: 'oldest' }))
      : report.claims,
  ]);
  const unbound = new Map(report.unbound.map(({ id, reason }) => [id, reason]));
  return { report, entries: before.concat(added), claims, unbound };
}
