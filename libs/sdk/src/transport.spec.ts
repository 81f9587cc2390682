import { inspect } from 'node:util';
import { runRoutes } from '@readback/contracts';
import { Readback } from './readback';
import { acceptAll, problem, stubServer } from './testing/stub-server';

test('a route of the contracts is called under the path prefix, with its values encoded', async () => {
  const server = await stubServer(() => ({ json: { run: 'ok' } }));
  const client = new Readback({ ...server.options, url: `${server.options.url}/readback/` });
  const query = { as_of: '2026-06-15T10:00:00+02:00', as_of_seq: 0, view: undefined };
  expect(await client.call(runRoutes.get, { params: { run: 'a/b?c#d' }, query })).toEqual({ run: 'ok' });
  expect(server.requests).toMatchObject([
    {
      url: '/readback/v1/runs/a%2Fb%3Fc%23d?as_of=2026-06-15T10%3A00%3A00%2B02%3A00&as_of_seq=0',
      headers: { authorization: 'Bearer secret-key' },
    },
  ]);
});

test.each(['', '.', '..'])('the path value "%s" reaches no other route', async (run) => {
  const server = await stubServer();
  await expect(new Readback(server.options).runs.get(run)).rejects.toMatchObject({ code: 'invalid_request' });
  expect(server.requests).toEqual([]);
});

test('overload, a gateway error and a dropped answer are retried with the same bytes', async () => {
  const failures = [problem(429, 'overloaded', true), { status: 502, text: '<html>' }, 'drop'];
  const server = await stubServer((request, index) => failures[index] ?? acceptAll(request));
  const answer = await new Readback({ ...server.options, agent: 'bot' }).publish([{ summary: 'done' }]);
  expect(answer.accepted).toHaveLength(1);
  expect(server.requests.map(({ body }) => body)).toEqual(
    Array(4).fill('{"agent":"bot","items":[{"summary":"done"}]}'),
  );
});

test.each([
  ['a refusal', problem(403, 'forbidden', false), { code: 'forbidden', retryable: false, status: 403 }],
  ['a Retry-After past the time left', problem(503, 'unavailable', true, { 'retry-after': '99' }), { retryable: true }],
  ['a redirect', { status: 307, headers: { location: '/elsewhere' } }, { code: 'bad_answer', status: 307 }],
  ['a web page', { text: '<html>' }, { code: 'bad_answer' }],
])('%s fails at once', async (_, reply, expected) => {
  const server = await stubServer(() => reply);
  await expect(new Readback(server.options).whoami()).rejects.toMatchObject(expected);
  expect(server.requests).toHaveLength(1);
});

test('a write outlasts `retryMs` while it is turned away, and waits as long as it is told', async () => {
  const arrivals = [];
  const server = await stubServer((request, index) => {
    arrivals.push(performance.now());
    return index < 2 ? problem(429, 'overloaded', true, { 'retry-after': '1' }) : acceptAll(request);
  });
  await new Readback({ ...server.options, retryMs: 1, overloadMs: Infinity }).record({ summary: 'kept' });
  expect(arrivals).toHaveLength(3);
  expect(Math.min(arrivals[1] - arrivals[0], arrivals[2] - arrivals[1])).toBeGreaterThanOrEqual(1000);
});

test('by default a write waits out a Retry-After that a read does not, until its signal aborts', async () => {
  const server = await stubServer(() => problem(429, 'overloaded', true, { 'retry-after': '99' }));
  const [client, stop] = [new Readback(server.options), new AbortController()];
  const upload = client.artifacts.put('bytes', { signal: stop.signal }).catch((error) => error);
  for (let read = 0; read < 3; read++) await expect(client.whoami()).rejects.toMatchObject({ code: 'overloaded' });
  stop.abort('enough');
  expect(await upload).toBe('enough');
});

test('creating a key is retried after a 429, and not after a lost answer', async () => {
  const server = await stubServer((_, index) => (index === 0 ? problem(429, 'overloaded', true) : 'drop'));
  const created = new Readback(server.options).keys.create({ name: 'bot', role: 'agent' });
  await expect(created).rejects.toMatchObject({ code: 'unreachable' });
  expect(server.requests).toHaveLength(2);
});

test('a server that never answers fails the call, and a signal ends it with its own reason', async () => {
  const server = await stubServer(() => new Promise(() => {}));
  const hurried = new Readback({ ...server.options, timeoutMs: 20, retryMs: 0 });
  await expect(hurried.whoami()).rejects.toMatchObject({ code: 'unreachable', retryable: true });
  const waiting = new Readback(server.options).claims.get('id', {}, AbortSignal.timeout(20));
  await expect(waiting).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('without waitForServer, a server that is not there fails the call however long retries may take', async () => {
  const server = await stubServer();
  await server.close();
  const client = new Readback({ ...server.options, retryMs: Infinity, waitForServer: false });
  await expect(client.whoami()).rejects.toThrow(`no answer from ${server.options.url}: ECONNREFUSED`);
});

test('secrets stay out of errors and of a logged client', () => {
  const url = 'http://127.0.0.1:7410';
  expect(() => new Readback({ url, key: 'hunter2\nx' })).toThrow(
    /^the key is empty or has a character that no key has$/,
  );
  expect(() => new Readback({ url: 'http://me:hunter2@127.0.0.1', key: 'k' })).toThrow(/^(?!.*hunter2).*password/);
  expect(inspect(new Readback({ url, key: 'hunter2' }), { depth: null })).not.toContain('hunter2');
});

test('an iterator follows the cursor, and asks for no page before it is needed', async () => {
  const pages = [
    { items: [1, 2], next: 'a' },
    { items: [], next: 'b' },
    { items: [3], next: null },
  ];
  const server = await stubServer((_, index) => ({ json: pages[index] }));
  const seen = [];
  for await (const item of new Readback(server.options).claims.all({ run: 'r' }))
    seen.push([item, server.requests.length]);
  expect(seen).toEqual([
    [1, 1],
    [2, 1],
    [3, 3],
  ]);
  expect(server.requests[2].url).toBe('/v1/claims?run=r&limit=1000&cursor=b');
});
