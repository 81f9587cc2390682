import type { Claim, Page } from '@readback/contracts';
import type { Api } from '../src/testing/api';
import { lastSeq, publishAll } from './load';
import { latency } from './scenario';

const TRIES = 11;
/** Fewer than fill a page, so that no search for them can end early. */
const RARE_CLAIMS = 20;
const COMMON = { scope_key: 'team:cards', source_type: 'run', control: 'retired', entity: 'card_1' };
const RARE = { agent: 'night-bot', scope_key: 'team:loans', source_type: 'incident', entity: 'card_2' };

const publishClaims = (api: Api, count: number, claim: (n: number) => object) =>
  publishAll(
    api,
    Array.from({ length: count }, (_, n) => JSON.stringify(claim(n))),
  );

/** Claims with values that no other has. They go in first, so that each later claim stands before them in a list. */
export const publishRare = (api: Api) =>
  publishClaims(api, RARE_CLAIMS, (n) => ({ ...RARE, summary: `Outage ${n}`, cites: [{ event: '0'.repeat(64) }] }));

/** Claims with the values that the ordinary events leave out, to go with each load. */
export async function publishCommon(api: Api, count: number): Promise<void> {
  const seq = await lastSeq(api);
  await publishClaims(api, count, (n) => ({ ...COMMON, summary: `Card ${seq + n} is blocked` }));
}

/** The median milliseconds of each first page: now, and as of the middle of the ledger. */
export async function firstPages(api: Api): Promise<{ work: string; now: number; then: number }[]> {
  const last = await lastSeq(api);
  const claimAt = async (as_of_seq: number) =>
    ((await api.get('/v1/claims', { limit: 1, status: 'supported', as_of_seq })) as Page<Claim>).items[0]!;
  const [as_of_seq, claim] = [Math.floor(last / 2), await claimAt(Math.floor(last / 4))];
  const filters = (path: string, list: string, queries: Record<string, object>) =>
    Object.entries(queries).map(([name, query]) => [`${list} by ${name}`, path, query] as const);
  const pages: (readonly [work: string, path: string, query?: object])[] = [
    ['One claim', `/v1/claims/${claim.id}`],
    ['Claims', '/v1/claims'],
    ...filters('/v1/claims', 'Claims', {
      run: { run: claim.run },
      'a common agent': { agent: claim.agent },
      'a rare agent': { agent: RARE.agent },
      'a common scope': { scope_key: COMMON.scope_key },
      'a rare scope': { scope_key: RARE.scope_key },
      'a common source type': { source_type: COMMON.source_type },
      'a rare source type': { source_type: RARE.source_type },
      'a common control': { control: claim.control!.id },
      'an unused control': { control: 'unused' },
      'a common entity': { entity: COMMON.entity },
      'a rare entity': { entity: RARE.entity },
      'a common status': { status: 'supported' },
      'an unused status': { status: 'contradicted' },
      'a common level': { level: 'confirmed' },
      'an unused level': { level: 'verified' },
      'a common finding': { finding: 'unknown_control' },
      'a rare finding': { finding: 'untraceable' },
      'a rare agent and a common status': { agent: RARE.agent, status: 'unchecked' },
      'time, from': { from: claim.event_ts },
      'time, to': { to: claim.event_ts },
      'a rare word': { q: 'outage' },
      'a word of 1 in 200': { q: claim.summary.split(' ')[0] },
    }),
    ...filters('/v1/events', 'Audit trail', {
      run: { run: claim.run },
      'a common type': { type: 'result' },
      'a rare type': { type: 'definition' },
      'a rare agent': { agent: RARE.agent },
      'time, from': { from: claim.event_ts },
    }),
    ['Runs', '/v1/runs'],
    ['Run report', `/v1/runs/${claim.run}`],
    ['Graph', `/v1/provenance/${claim.id}`],
    ['Overview', '/v1/overview'],
    ['Overview of a day', '/v1/overview', { last: '24h' }],
  ];
  const times = [];
  for (const [work, path, query] of pages) {
    const [now, then] = [
      await latency(() => api.get(path, query), TRIES),
      await latency(() => api.get(path, { ...query, as_of_seq }), TRIES),
    ];
    times.push({ work, now, then });
  }
  return times;
}
