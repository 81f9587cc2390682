import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { startServer } from './testing/server';

let server;
beforeAll(async () => void (server = await startServer()), 120_000);
afterAll(() => server?.stop(), 60_000);

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const send = (api, bytes, query = {}, headers = {}) =>
  api.request('PUT', `/v1/artifacts?${new URLSearchParams(query)}`, Buffer.from(bytes), {
    'content-type': 'application/octet-stream',
    ...headers,
  });
const put = async (...args) => (await send(...args)).body;
const download = (api, hash, query = '', method = 'GET') =>
  fetch(`${api.url}/v1/artifacts/${hash}${query}`, { method, headers: { authorization: `Bearer ${api.key}` } });

test.each([0, 1, 5 * 2 ** 20])('%d bytes come back as they were sent, as an attachment', async (size) => {
  const bytes = randomBytes(size);
  const stored = await put(server.admin, bytes, { name: '', derived_from: '', url: '' });
  expect(stored).toMatchObject({ sha256: sha256(bytes), size, version: 1, duplicate: false });
  expect((await server.admin.get(`/v1/events/${stored.id}`)).event).toMatchObject({ type: 'artifact', size });

  const response = await download(server.admin, stored.sha256);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-length': String(size),
    'content-disposition': `attachment; filename="${stored.sha256}"`,
    'x-content-type-options': 'nosniff',
  });
  expect(sha256(Buffer.from(await response.arrayBuffer()))).toBe(stored.sha256);
  expect((await download(server.admin, stored.sha256, '', 'HEAD')).headers.get('content-length')).toBe(String(size));
  expect(await put(server.admin, bytes)).toMatchObject({ id: stored.id, duplicate: true });
});

test('a name has a version for each change of its bytes, also for a change back', async () => {
  const api = await server.admin.workspace('versions');
  const answers = [];
  for (const text of ['A', 'A', 'B', 'B', 'A']) answers.push(await put(api, text, { name: 'policy.md' }));
  expect(answers.map(({ version, duplicate }) => [version, duplicate])).toEqual([
    [1, false],
    [1, true],
    [2, false],
    [2, true],
    [3, false],
  ]);
  await put(api, 'C', { name: 'other', derived_from: `${sha256('B')},${sha256('A')}`, url: 'https://example.org/c' });

  const versions = await api.all('/v1/artifacts', { name: 'policy.md', limit: 2 });
  expect(versions.map((item) => [item.version, item.sha256, item.derived_from])).toEqual([
    [1, sha256('A'), undefined],
    [2, sha256('B'), [sha256('A')]],
    [3, sha256('A'), [sha256('B')]],
  ]);
  expect(await api.all('/v1/artifacts', { sha256: sha256('C') })).toMatchObject([
    { url: 'https://example.org/c', derived_from: [sha256('A'), sha256('B')].sort() },
  ]);
  expect(await api.all('/v1/artifacts')).toHaveLength(4);

  const before = { as_of_seq: answers[0].seq };
  expect(await api.all('/v1/artifacts', { name: 'policy.md', ...before })).toHaveLength(1);
  expect((await download(api, sha256('B'), `?${new URLSearchParams(before)}`)).status).toBe(404);
});

test('uploads of one name at the same time get distinct versions', async () => {
  const answers = await Promise.all([1, 2, 3, 4, 5].map((n) => put(server.admin, `race ${n}`, { name: 'race' })));
  expect(answers.map(({ version }) => version).sort()).toEqual([1, 2, 3, 4, 5]);
});

test('an agent reads only what it uploaded, and no workspace reads another', async () => {
  const api = await server.admin.workspace('readers');
  const [agent, reader, reviewer] = await Promise.all(['agent', 'reader', 'reviewer'].map((role) => api.as(role)));
  const [secret, own] = [await put(api, 'salaries', { name: 'pay.csv' }), await put(agent, 'notes')];
  expect([secret.authority, own.authority]).toEqual(['observed', 'reported']);

  const statusFor = async (caller, { sha256: hash }) => (await download(caller, hash)).status;
  expect(await statusFor(agent, own)).toBe(200);
  expect(await statusFor(agent, secret)).toBe(403);
  expect(await statusFor(reader, own)).toBe(200);
  expect(await statusFor(server.admin, secret)).toBe(404);
  expect(await statusFor(api, { sha256: 'nonsense' })).toBe(404);
  expect((await agent.all('/v1/artifacts')).map(({ id }) => id)).toEqual([own.id]);
  expect(await agent.all('/v1/artifacts', { name: 'pay.csv' })).toEqual([]);
  for (const caller of [reader, reviewer]) expect((await send(caller, 'x')).status).toBe(403);
});

test('a name stays text in the header, and a page cannot run', async () => {
  const name = '../reports/"Über" 100%; it\'s.html';
  const { sha256: hash } = await put(server.admin, '<script>1</script>', { name }, { 'content-type': 'text/html' });
  expect(Object.fromEntries((await download(server.admin, hash)).headers)).toMatchObject({
    'content-type': 'text/html',
    'content-security-policy': expect.stringContaining('sandbox'),
    'content-disposition': `attachment; filename="__ber_ 100__ it's.html"; filename*=UTF-8''%22%C3%9Cber%22%20100%25%3B%20it%27s.html`,
  });
});

test('what could not be stored as it was meant is refused, and leaves no entry', async () => {
  const api = await server.admin.workspace('refusals');
  expect((await put(api, 'x', { derived_from: 'v1' })).detail).toMatch(/^derived_from.*SHA-256/);
  expect((await put(api, 'x', {}, { 'content-encoding': 'gzip' })).code).toBe('unsupported_media_type');

  const headers = { authorization: `Bearer ${api.key}`, 'content-length': 5 * 2 ** 30 + 1 };
  const oversize = request(`${api.url}/v1/artifacts`, { method: 'PUT', headers });
  oversize.flushHeaders();
  const [response] = await once(oversize, 'response');
  expect(await json(response)).toMatchObject({ status: 413, code: 'too_large' });
  oversize.destroy();
  expect(await api.all('/v1/artifacts')).toEqual([]);
});
