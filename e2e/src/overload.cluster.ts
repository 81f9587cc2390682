import { query } from './stack/tenancy';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';

const SLOW_DOWN = `
  create function slow() returns trigger language plpgsql as 'begin perform pg_sleep(3); return new; end';
  create trigger slow before update on stream_positions for each row execute function slow()`;

test("a flood that does not wait for the ledger is refused once it is far ahead, and its partition's others are not", async () => {
  const server = await startServer({ stack: process.env, env: { KAFKA_PARTITIONS: '1' } });
  try {
    const [flood, quiet] = [await server.admin.workspace('flood'), await server.admin.workspace('quiet')];
    const queue = (api, item) => api.request('POST', '/v1/evidence', item, { prefer: 'respond-async' });
    const turn = (turn) => ({ type: 'turn', run: 'r', turn, role: 'user', text: 'x'.repeat(1_000_000) });
    await query(server.databaseUrl, SLOW_DOWN);
    let [queued, answer] = [0, await queue(flood, turn(0))];
    while (answer.status === 202 && queued < 100) answer = await queue(flood, turn(++queued));
    expect([answer.status, answer.headers.get('retry-after')]).toEqual([429, '1']);
    expect((await queue(quiet, { summary: 'beside it' })).status).toBe(202);

    await query(server.databaseUrl, 'drop trigger slow on stream_positions');
    await eventually(
      () => flood.request('POST', '/v1/evidence', { summary: 'the last' }),
      ({ status }) => status === 200,
    );
    const kept = await flood.all('/v1/events', { run: 'r' });
    expect(kept.map(({ event }) => event.turn)).toEqual([...Array(queued).keys()]);
    expect(await quiet.all('/v1/claims')).toHaveLength(1);
  } finally {
    await server.stop();
  }
});
