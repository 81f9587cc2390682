import pg from 'pg';
import { startServer } from './testing/server';

it('finds the rows of a workspace that the statistics have never seen by the index that fits', async () => {
  const server = await startServer();
  const client = new pg.Client(server.databaseUrl);
  try {
    const claims = Array.from({ length: 5_000 }, (_, n) => ({ summary: `Claim ${n}`, run: `run-${n}`, agent: 'bot' }));
    await server.admin.publish(...claims);
    await client.connect();
    await client.query('analyze');
    const planOf = async (from) => JSON.stringify((await client.query(`explain select * from ${from}`)).rows);

    expect(
      await planOf(
        'unnest(array[1, 2]) s, lateral (select * from entries where ws = 99 and seq = s order by seq limit 1) e',
      ),
    ).toContain('entries_pkey');
    expect(
      await planOf(
        'unnest(array[1, 2]) p, lateral (select * from claims where view = 99 and pos = p order by pos limit 1) c',
      ),
    ).toContain('claims_pkey');
    expect(await planOf('entries where ws = 99 and run_key = 7 and seq <= 9000 order by seq limit 101')).toContain(
      'entries_run',
    );
    expect(await planOf('claims where view = 99 and run_key = 7 order by pos desc limit 101')).toContain('claims_run');
  } finally {
    await client.end();
    await server.stop();
  }
});
