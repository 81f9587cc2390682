import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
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

/** The bytes of the database, of all the WAL that it has written, and of the archive. */
async function storedBytes({ databaseUrl, data }: TestServer) {
  const [sizes] = await query<{ database: number; wal: number }>(
    databaseUrl,
    `select pg_database_size(current_database())::float8 as database, (pg_current_wal_lsn() - '0/0')::float8 as wal`,
  );
  const objects = await readdir(join(data, 'objects'), { recursive: true, withFileTypes: true });
  const files = objects.filter((object) => object.isFile()).map(({ parentPath, name }) => stat(join(parentPath, name)));
  return { ...sizes!, archive: (await Promise.all(files)).reduce((bytes, { size }) => bytes + size, 0) };
}

/** CPU, disk and memory, on a server that does nothing else. */
export const costs: Scenario = async (bench) => {
  const server = await startServer();
  try {
    const admin = await bench.workspace(server);
    await gradedRate(admin, generate(WARM_UP_EVENTS));
    await admin.get('/v1/log/checkpoint');
    const [events, before] = [generate(bench.events), await storedBytes(server)];
    const batched = await cpuRow(bench, admin, events, 1000, 4);
    const after = await storedBytes(server);
    const given = events.reduce((bytes, event) => bytes + Buffer.byteLength(event), 0);
    const growth = (work: string, part: keyof typeof after): Row => ({
      work,
      measured: `${Math.round((after[part] - before[part]) / events.length)} bytes an event`,
      ratio: (after[part] - before[part]) / given,
      of: "the events' bytes",
    });
    return [
      batched,
      await cpuRow(bench, admin, generate(singles(bench.events)), 1, 64),
      { ...growth('Database, indexes included', 'database'), target: { atMost: 2.5 } },
      growth('WAL', 'wal'),
      growth('Archive', 'archive'),
      memoryRow(server),
    ];
  } finally {
    await server.stop();
  }
};
