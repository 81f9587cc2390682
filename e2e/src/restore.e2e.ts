import { verifyCheckpoint, verifyConsistency } from '@readback/sdk';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { query } from './stack/tenancy';
import { Api } from './testing/api';
import { runCommand, runOffline } from './testing/command';
import { eventually } from './testing/eventually';
import { blockedCard, textOf, writeHistory } from './testing/history';
import { ON_CLUSTER, startServer } from './testing/server';

let server;
beforeAll(async () => (server = await startServer()));
afterAll(() => server.stop());

const databaseName = () => new URL(server.databaseUrl).pathname.slice(1);

async function dropDatabase() {
  if (ON_CLUSTER) return query(process.env.DATABASE_URL, `drop database ${databaseName()} with (force)`);
  const [pid] = (await readFile(join(server.data, 'postgres/postmaster.pid'), 'utf8')).split('\n');
  process.kill(Number(pid), 'SIGQUIT');
  await server.processes()[0].exited;
}

const emptyDatabase = () =>
  ON_CLUSTER
    ? query(process.env.DATABASE_URL, `create database ${databaseName()}`)
    : rm(join(server.data, 'postgres'), { recursive: true });

/** Publishes until it is stopped, and takes a receipt now and then. */
function load(api, name) {
  const [accepted, receipts] = [[], []];
  let isStopped = false;
  const running = (async () => {
    for (let at = 0; !isStopped; at++) {
      try {
        const items = await api.publish(...blockedCard(`${name}-${at}`));
        accepted.push(...items);
        if (at % 8 === 0 && items[0].seq) receipts.push(await api.get(`/v1/events/${items[0].id}/receipt`));
      } catch {
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    }
  })();
  const stop = () => {
    isStopped = true;
    return running;
  };
  return { api, accepted, receipts, stop };
}

test('a database that is dropped under load comes back with the same entries, keys and grades, and every receipt holds', async () => {
  const quiet = await server.admin.workspace('Quiet');
  const { revokedKey, artifact } = await writeHistory(quiet);
  const aliases = await query(
    server.databaseUrl,
    "select encode(id, 'hex') as id from aliases where ws = (select id from workspaces where name = 'Quiet')",
  );
  const quietState = async () => ({
    exported: await textOf(quiet, '/v1/log/export'),
    claims: await quiet.all('/v1/claims', { superseded: true }),
    keys: await quiet.all('/v1/keys'),
    artifact: await textOf(quiet, `/v1/artifacts/${artifact.sha256}`),
    aliased: await Promise.all(aliases.map(async ({ id }) => (await quiet.get(`/v1/events/${id}`)).seq)),
    revoked: (await new Api(server.url, revokedKey).request('GET', '/v1/claims')).status,
  });
  const before = await quietState();
  expect(before.aliased.length).toBeGreaterThan(1);

  const busy = await server.admin.workspace('busy');
  await writeHistory(busy);
  const loads = [load(busy, 'a'), load(busy, 'b'), load(server.admin, 'c')];
  await eventually(() => loads.every(({ receipts }) => receipts.length >= 3), Boolean);
  const seen = await busy.all('/v1/events', { limit: 1000 });
  await dropDatabase();
  if (ON_CLUSTER) {
    const queued = await server.admin.request(
      'POST',
      '/v1/evidence',
      { summary: 'Meanwhile' },
      { prefer: 'respond-async' },
    );
    expect(queued.status).toBe(202);
    loads[2].accepted.push(...queued.body.accepted);
  }

  await server.restart('SIGKILL', async () => {
    await Promise.all(loads.map(({ stop }) => stop()));
    await emptyDatabase();
    const refused = await runOffline(server.env, 'serve', '--port', '0', '--data', server.data);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('run "readback restore"') });
    const restored = await runOffline(server.env, 'restore', '--data', server.data);
    expect(restored).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(ON_CLUSTER ? 'from Kafka' : 'Restored to the last seal'),
    });
  });

  expect(await quietState()).toEqual(before);
  for (const { api, accepted, receipts } of loads) {
    await api.publish({ summary: 'After the restore' });
    const [key, note] = await Promise.all([textOf(api, '/v1/log/key'), textOf(api, '/v1/log/checkpoint')]);
    const now = verifyCheckpoint(note, key);
    for (const receipt of receipts) {
      const then = verifyCheckpoint(receipt.checkpoint, key);
      verifyConsistency(then, now, (await api.get('/v1/log/consistency', { from: then.size, to: now.size })).proof);
      expect(await api.get(`/v1/events/${JSON.parse(receipt.leaf).id}/receipt`, { as_of_seq: then.size - 1 })).toEqual(
        receipt,
      );
    }

    // Kafka gives back all that was accepted. Without it, all comes back that a receipt covered.
    const kept = ON_CLUSTER ? Infinity : verifyCheckpoint(receipts.at(-1).checkpoint, key).size;
    const entries = await api.all('/v1/events', { limit: 1000 });
    const seqs = new Map(entries.map(({ id, seq }) => [id, seq]));
    const lost = accepted.filter(({ id, seq = seqs.get(id) ?? -1 }) => seq < kept && seqs.get(id) !== seq);
    expect(lost).toEqual([]);
    if (api === busy) expect(entries.slice(0, Math.min(kept, seen.length))).toEqual(seen.slice(0, kept));
  }
  expect(await runCommand(server, 'audit')).toMatchObject({ code: 0 });
}, 300_000);
