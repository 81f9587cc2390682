import { Readback } from './readback';
import { acceptAll, problem, stubServer } from './testing/stub-server';

async function setUp(answer) {
  const server = await stubServer(answer);
  const errors = [];
  const client = new Readback({ ...server.options, retryMs: 0, onError: (error) => errors.push(error.code) });
  return { server, client, errors, run: client.run(7n, { scope_key: 'cards' }) };
}

test('selections, calls and claims belong to the latest turn', async () => {
  const { server, client, run } = await setUp();
  run.turn({ turn: 4, role: 'user', text: 'Block it' });
  run.selection({ name: 'card', entity: 'c1' });
  await run.observe('block', async () => ({ id: 'p1' }), { providerId: ({ id }) => id })({ card: 'c1' });
  run.claim({ summary: 'Blocked' });
  run.end();
  await client.flush();

  const items = server.items();
  expect(items).toMatchObject(
    [
      { type: 'turn', turn: 4 },
      { type: 'selection', turn: 4 },
      { type: 'action', turn: 4, name: 'block', arguments: { card: 'c1' } },
      { type: 'result', call_id: items[2].call_id, ok: true, output: { id: 'p1' }, provider_id: 'p1' },
      { summary: 'Blocked', turn: 4 },
      { type: 'run_end' },
    ].map((item) => ({ ...item, run: '7', scope_key: 'cards' })),
  );
});

test('a tool keeps its receiver, its exceptions and being synchronous', async () => {
  const { server, client, run } = await setUp();
  const error = new RangeError('declined');
  const counter = {
    base: 10,
    add: run.observe('add', function (a, b) {
      return this.base + a + b;
    }),
  };
  expect(counter.add(1, 2)).toBe(13);
  expect(
    run.observe('throws', () => {
      throw error;
    }),
  ).toThrow(error);
  await expect(run.observe('rejects', () => Promise.reject(error))()).rejects.toBe(error);
  await client.flush();

  const failed = { ok: false, output: { error: { name: 'RangeError', message: 'declined' } } };
  expect(server.items()).toMatchObject([{ arguments: [1, 2] }, { ok: true, output: 13 }, {}, failed, {}, failed]);
});

test.each([
  [{ ok: false }, false],
  [{ isError: true }, false],
  [undefined, true],
  [(async function* () {})(), undefined],
])('returning %p records ok as %p', async (returned, ok) => {
  const { server, client, run } = await setUp();
  run.observe('tool', () => returned)();
  await client.flush();
  expect(server.items()[1].ok).toBe(ok);
});

test('a lazy thenable runs once', async () => {
  const { client, run } = await setUp();
  let runs = 0;
  expect(await run.observe('query', () => ({ then: (resolve) => resolve(++runs) }))()).toBe(1);
  await client.flush();
  expect(runs).toBe(1);
});

test('an output that cannot be serialised, or an option that throws, is reported and changes nothing', async () => {
  const { run, errors } = await setUp();
  const loop = {};
  loop.self = loop;
  expect(run.observe('tool', () => loop)()).toBe(loop);
  expect(run.observe('tool', () => null, { ok: (returned) => returned.fine })()).toBe(null);
  await expect(run.end()).rejects.toThrow('left open');
  expect(errors).toEqual(['invalid_event', 'invalid_event', 'invalid_event']);
});

test('after an outage that lost a call, the tool has still answered and the run is not ended', async () => {
  const { server, run, errors } = await setUp((request, index) =>
    index === 0 ? problem(503, 'unavailable', true) : acceptAll(request),
  );
  expect(await run.observe('block', async () => 'blocked')()).toBe('blocked');
  await expect(run.end()).rejects.toThrow('run 7 was left open, since a call was not recorded');
  expect(errors).toContain('unavailable');
  expect(server.items().map((item) => item.type)).not.toContain('run_end');
});

test('the end of a run, and a flush after it, wait for a call that is still running', async () => {
  const { server, client, run } = await setUp();
  run.observe('slow', () => new Promise((resolve) => setTimeout(resolve, 50)))();
  run.end();
  await client.flush();
  expect(server.items().map((item) => item.type)).toEqual(['action', 'result', 'run_end']);
});
