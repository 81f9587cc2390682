import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from '@readback/contracts';
import { runCommand } from '../../testing/command';
import type { Tenant } from '../work/tenant';
import { gradeObjections, judgeReads } from './grades';
import { judgeHistory } from './history';
import { judgeLedger } from './ledger';
import type { Tally } from './tally';

const POLL_MS = 1_000;

/** Judges one workspace after the last publish. Checks that are still due get `patienceMs` to be read. */
export async function judge(tenant: Tenant, url: string, patienceMs: number, tally: Tally): Promise<void> {
  const { name, client, keys, model } = tenant;
  let grades = await gradeObjections(tenant);
  for (const deadline = Date.now() + patienceMs; grades.some(Boolean) && Date.now() < deadline;) {
    await sleep(POLL_MS);
    grades = await gradeObjections(tenant);
  }
  for (const objection of grades) tally.note('grades', objection);

  const entries = await client.all<Entry>(keys.admin, '/v1/events?after_seq=-1');
  await judgeLedger(tenant, entries, tally);
  judgeReads(model, entries, tally);
  await judgeHistory(tenant, entries, tally);
  const { code, stdout, stderr } = await runCommand({ url, key: keys.admin }, 'audit');
  tally.note('audit', code !== 0 && `${name}: ${stdout}${stderr}`);
}
