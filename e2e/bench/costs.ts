import { query } from '../src/stack/tenancy';
import type { Api } from '../src/testing/api';
import { startServer, type TestServer } from '../src/testing/server';
import { generate, singles, WARM_UP_EVENTS } from './events';
import { accept, checkGraded, gradedRate, lastSeq, publishes } from './load';
import { cpuOf, peakMegabytes, shares } from './processes';
import type { Bench, Row, Scenario } from './scenario';

const MEMORY_MB = 500;

/** What each process spends on an event, from its request until it is sealed in the archive. */
export async function cpuRow(bench: Bench, api: Api, events: string[], size: number, clients: number): Promise<Row> {
  const [before, requests] = [await lastSeq(api), publishes(api, events, size)];
  const times = await cpuOf(bench, async () => {
    await accept(api, requests, clients);
    await api.get('/v1/log/checkpoint');
  });
  await checkGraded(api, before, events.length);
  return { work: `CPU an event, ${size.toLocaleString('en')} a request`, measured: shares(times, events.length) };
}

export function memoryRow(server: TestServer): Row {
  const peak = Math.max(...server.processes().map(({ pid }) => peakMegabytes(pid)));
  return {
    work: 'Memory of a process, peak',
    measured: `${peak} MB`,
    ratio: peak / MEMORY_MB,
    of: `${MEMORY_MB} MB`,
    target: { atMost: 1 },
  };
}

const databaseBytes = async ({ databaseUrl }: TestServer) =>
  (await query<{ size: number }>(databaseUrl, 'select pg_database_size(current_database())::float8 as size'))[0]!.size;

/** CPU, disk and memory, on a server that does nothing else. */
export const costs: Scenario = async (bench) => {
  const server = await startServer();
  try {
    const admin = await bench.workspace(server);
    await gradedRate(admin, generate(WARM_UP_EVENTS));
    await admin.get('/v1/log/checkpoint');
    const [events, before] = [generate(bench.events), await databaseBytes(server)];
    const batched = await cpuRow(bench, admin, events, 1000, 4);
    const grown = (await databaseBytes(server)) - before;
    return [
      batched,
      await cpuRow(bench, admin, generate(singles(bench.events)), 1, 64),
      {
        work: 'Database, indexes included',
        measured: `${Math.round(grown / events.length)} bytes an event`,
        ratio: grown / events.reduce((bytes, event) => bytes + Buffer.byteLength(event), 0),
        of: "the events' bytes",
        target: { atMost: 2.5 },
      },
      memoryRow(server),
    ];
  } finally {
    await server.stop();
  }
};
