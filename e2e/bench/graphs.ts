import { type Entry, type Graph, LIMITS, type Page } from '@readback/contracts';
import type { Api } from '../src/testing/api';
import { chainOf } from '../src/testing/chain';
import { generate } from './events';
import { publishAll } from './load';
import { inMs, latency, type Row, type Scenario } from './scenario';

const CHAIN = 10_000;
const TRIES = 5;

async function walked(work: string, api: Api, id: string, direction: string, reach: number): Promise<Row> {
  const expected = Math.min(reach, LIMITS.graphNodes);
  const ms = await latency(async () => {
    const { nodes, truncated } = (await api.get(`/v1/provenance/${id}`, { direction })) as Graph;
    if (nodes.length !== expected || truncated !== reach > expected)
      throw new Error(`${work}: ${nodes.length} nodes, not ${expected}`);
  }, TRIES);
  return { work, measured: `${inMs(ms)}, ${expected.toLocaleString('en')} nodes` };
}

const lastOf = async (api: Api, type: string): Promise<string> =>
  ((await api.get('/v1/events', { type, order: 'newest', limit: 1 })) as Page<Entry>).items[0]!.id;

/** Walks of the provenance graph, in the shapes that make a naive one slow. */
export const graphs: Scenario = async (bench) => {
  const { loaded, events } = bench;
  const admin = await bench.workspace();
  const { workspace } = ((await admin.get('/v1/events', { limit: 1 })) as Page<Entry>).items[0]!;
  const { ids, items } = chainOf(CHAIN, workspace, 'observer');
  await (await admin.as('observer')).publish(...items);
  const { sha256 } = (await admin.ok('PUT', '/v1/artifacts?name=hub', 'hub')) as { sha256: string };
  const citing = Array.from({ length: events }, (_, n) =>
    JSON.stringify({ summary: `${n}`, cites: [{ artifact: sha256 }] }),
  );
  await publishAll(admin, citing);
  await publishAll(admin, generate(events, { run: 'long' }));

  return [
    await walked("A claim's sources", loaded, await lastOf(loaded, 'claim'), 'sources', 4),
    await walked("A result's dependents", loaded, await lastOf(loaded, 'result'), 'dependents', 2),
    await walked('The same in one long run', admin, await lastOf(admin, 'result'), 'dependents', 2),
    await walked("A control's dependents", loaded, await lastOf(loaded, 'definition'), 'dependents', events / 4 + 1),
    await walked('A much-cited artifact', admin, sha256, 'dependents', events + 1),
    await walked('Up a chain of 10,000', admin, ids.at(-1)!, 'sources', CHAIN),
    await walked('Down a chain of 10,000', admin, ids[0]!, 'dependents', CHAIN),
  ];
};
