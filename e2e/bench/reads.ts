import type { Claim, Page } from '@readback/contracts';
import type { Api } from '../src/testing/api';
import { generate } from './events';
import { publishAll } from './load';
import { inMs, latency, type Row, type Scenario } from './scenario';

/** The median milliseconds of each first page, now and as of the middle of the ledger, and a claim from there. */
export async function firstPages(loaded: Api) {
  const { as_of_seq: last } = (await loaded.get('/v1/claims', { limit: 1 })) as Page<Claim>;
  const as_of_seq = Math.floor(last / 2);
  const claim = ((await loaded.get('/v1/claims', { limit: 1, as_of_seq })) as Page<Claim>).items[0]!;
  const pages: [string, string, object][] = [
    ['One claim', `/v1/claims/${claim.id}`, {}],
    ['Claims', '/v1/claims', {}],
    ['Claims by status', '/v1/claims', { status: 'contradicted' }],
    ['Claims by entity', '/v1/claims', { entity: claim.entity }],
    ['Ranked search', '/v1/claims', { q: claim.summary.split(' ')[0] }],
    ['Audit trail by type', '/v1/events', { type: 'result' }],
    ['Run report', `/v1/runs/${claim.run}`, {}],
  ];
  const times: { work: string; now: number; then: number }[] = [];
  for (const [work, path, query] of pages) {
    times.push({
      work,
      now: await latency(() => loaded.get(path, query)),
      then: await latency(() => loaded.get(path, { ...query, as_of_seq })),
    });
  }
  return { claim, times };
}

export const asOfRow = ({ work, now, then }: { work: string; now: number; then: number }): Row => ({
  work: `${work}, as of the past`,
  measured: `${inMs(then)} (now: ${inMs(now)})`,
  ratio: then / now,
  of: 'now',
  target: { atMost: 2 },
});

/** First pages, and reads during ingest. */
export const reads: Scenario = async (bench) => {
  const { loaded } = bench;
  const { claim, times } = await firstPages(loaded);
  const p99 = () => latency(() => loaded.get(`/v1/claims/${claim.id}`), 100, 0.99);
  const idle = await p99();
  const [, busy] = await Promise.all([publishAll(await bench.workspace(), generate(bench.events)), p99()]);
  return [
    ...times.map(asOfRow),
    {
      work: 'One claim during ingest, p99',
      measured: `${inMs(busy)} (idle: ${inMs(idle)})`,
      ratio: busy / idle,
      of: 'idle',
      target: { atMost: 10 },
    },
  ];
};
