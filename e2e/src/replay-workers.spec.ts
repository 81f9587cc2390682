import { join } from 'node:path';
import pg from 'pg';
import { eventually } from './testing/eventually';
import { serve } from './testing/process';
import { startServer } from './testing/server';

const CLAIMS = 8_000;
let server, rival, client;

afterAll(async () => {
  await Promise.all([client?.end(), rival?.end()]);
  await server?.stop();
});

test('two projectors that take a replay from each other store each step once', async () => {
  server = await startServer({ env: { READBACK_SECRET: 'a secret that both of the processes share' } });
  const { admin, env, databaseUrl } = server;
  rival = await serve(['--data', join(server.data, 'rival'), '--roles', 'projector'], {
    ...env,
    DATABASE_URL: databaseUrl,
  });
  await (client = new pg.Client(databaseUrl)).connect();
  const [{ id }] = await admin.publish({ summary: 'source' });
  await admin.publish(...Array.from({ length: CLAIMS }, (_, at) => ({ summary: `${at}`, cites: [{ event: id }] })));

  // The first worker waits for this lock with its fold half open, until its lease has gone to the second.
  await client.query('begin; lock table watches');
  await admin.ok('POST', '/v1/replays', { name: 'contested' });
  const other = new pg.Client(databaseUrl);
  await other.connect();
  const waiting = async () => {
    await other.query(`update jobs set heard_at = '-infinity'`);
    return (await other.query(`select from pg_locks where relation = 'watches'::regclass and not granted`)).rowCount;
  };
  await eventually(waiting, (count) => count === 2).finally(() => other.end());
  await client.query('commit');

  const replay = await eventually(
    () => admin.get('/v1/replays/contested'),
    ({ status }) => status !== 'running',
  );
  expect(replay).toMatchObject({ status: 'finished', differences: [] });
  const { rows } = await client.query('select count(*)::integer from links group by view');
  expect(rows).toEqual([{ count: CLAIMS }, { count: CLAIMS }]);
  expect(server.output() + rival.output()).not.toContain('"level":"error"');
});
