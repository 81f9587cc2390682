import type { Rebuild, Replay } from '@readback/contracts';
import { setTimeout } from 'node:timers/promises';
import type { Api } from '../src/testing/api';
import { CONTROL, generate } from './events';
import { gradedRate } from './load';
import { perSecond, type Row, type Scenario, timed } from './scenario';

const POLL_MS = 25;

async function finished<T extends Rebuild>(api: Api, path: string): Promise<T> {
  for (; ; await setTimeout(POLL_MS)) {
    const job = (await api.get(path)) as T;
    if (job.status === 'failed') throw new Error(`${path} failed: ${job.error}`);
    if (job.status === 'finished') return job;
  }
}

/** From its request to the end of its comparison. Throws unless it finds as many differences as are expected. */
export async function replay(api: Api, name: string, differences = 0, controls: object[] = []): Promise<void> {
  await api.ok('POST', '/v1/replays', { name, controls });
  const found = (await finished<Replay>(api, `/v1/replays/${name}`)).difference_count;
  if (found !== differences) throw new Error(`the replay ${name} has ${found} differences, not ${differences}`);
}

/** Replay and rebuild against the rate at which the same events were ingested. */
export const replays: Scenario = async (bench) => {
  const { events } = bench;
  const admin = await bench.workspace();
  const ingest = await gradedRate(admin, generate(events));
  const row = (work: string, rate: number, atLeast?: number): Row => ({
    work,
    measured: perSecond(rate),
    ratio: rate / ingest,
    of: 'HTTP',
    target: atLeast === undefined ? undefined : { atLeast },
  });
  const rateOf = async (work: () => Promise<unknown>) => events / (await timed(work));
  const rebuild = () => admin.ok('POST', '/v1/rebuild').then(() => finished(admin, '/v1/rebuild'));
  const stricter = { ...CONTROL, action: { ...CONTROL.action, result: { expect: { blocked: false } } } };

  const rows = [
    row('Replay and comparison', await rateOf(() => replay(admin, 'same')), 1.5),
    row('Rebuild', await rateOf(rebuild), 1.5),
    row('Replay that changes every grade', await rateOf(() => replay(admin, 'stricter', events / 4, [stricter]))),
  ];
  const [other, more] = [await bench.workspace(), generate(4 * Math.ceil(events / 16))];
  const [during] = await Promise.all([gradedRate(other, more), replay(admin, 'rebuilt')]);
  return [...rows, row('HTTP during a replay', during)];
};
