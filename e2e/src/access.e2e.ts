import { Api } from './testing/api';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';

const ROLES = ['agent', 'observer', 'reviewer', 'reader', 'admin'];
const ID = 'a'.repeat(64);

let server, admin, keys, operations;
beforeAll(async () => {
  server = await startServer();
  admin = server.admin;
  keys = Object.fromEntries(await Promise.all(ROLES.map(async (role) => [role, await admin.as(role, `the-${role}`)])));
  const { paths } = await admin.get('/openapi.json');
  operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, ...operation })),
  );
});
afterAll(() => server?.stop());

async function statusOf({ url, key }, { method, path }) {
  const response = await fetch(url + path.replace(/\{\w+\}/g, ID), {
    method,
    headers: key ? { authorization: `Bearer ${key}` } : {},
  });
  await response.body?.cancel();
  return response.status;
}

it('opens to anyone only what the contract opens', () => {
  const open = operations.filter(({ security, path }) => security.length === 0 && /^\/(v1|mcp)/.test(path));
  expect(open.map(({ path }) => path).filter((path) => !path.startsWith('/v1/webhooks/'))).toEqual([]);
});

it('answers 401 on every other route to no key, an unknown key and a revoked key', async () => {
  const { id, key } = await admin.ok('POST', '/v1/keys', { name: 'gone', role: 'admin' });
  const revoked = new Api(server.url, key);
  await revoked.get('/v1/claims');
  await admin.ok('DELETE', `/v1/keys/${id}`);
  for (const operation of operations.filter(({ security }) => security.length > 0)) {
    const statuses = await Promise.all(
      [new Api(server.url), new Api(server.url, 'rb_unknown'), revoked].map((api) => statusOf(api, operation)),
    );
    expect([operation.method, operation.path, statuses]).toEqual([operation.method, operation.path, [401, 401, 401]]);
  }
});

it('holds each role to the roles that a route documents', async () => {
  for (const operation of operations.filter(({ security }) => security.length > 0)) {
    const allowed = /Roles: (.*)\./.exec(operation.description)[1].split(', ');
    for (const role of ROLES.filter((role) => !allowed.includes(role))) {
      expect([operation.method, operation.path, role, await statusOf(keys[role], operation)]).toEqual([
        operation.method,
        operation.path,
        role,
        403,
      ]);
    }
  }
  const adminOnly = operations
    .filter(({ description }) => description === 'Roles: admin.')
    .map(({ method, path }) => `${method} ${path}`);
  expect(adminOnly).toEqual(
    expect.arrayContaining([
      'POST /v1/definitions',
      'POST /v1/keys',
      'GET /v1/keys',
      'DELETE /v1/keys/{id}',
      'POST /v1/workspaces',
    ]),
  );
});

it('lets each role publish the types of the contract, and no others', async () => {
  const call = { run: 'roles', call_id: 'c' };
  const items = {
    claim: { summary: 's' },
    turn: { run: 'roles', turn: 1, role: 'user', text: '' },
    selection: { run: 'roles', name: 'n', entity: 'e' },
    action: { ...call, name: 'n' },
    result: call,
    decision: { summary: 's', outcome: 'held', rule: { id: 'r' } },
    ack: { provider: 'p', provider_id: 'i', ok: true },
    approval: { ...call, approved: true, by: 'b' },
    state: { entity: 'e', state: {}, event_ts: '2026-01-01T00:00:00Z' },
    run_end: { run: 'roles' },
  };
  const types = Object.keys(items);
  const expected = {
    agent: types.slice(0, 6),
    observer: types,
    reviewer: ['claim', 'decision', 'approval'],
    reader: [],
    admin: types,
  };
  for (const role of ROLES) {
    const { accepted } = await keys[role].ok(
      'POST',
      '/v1/evidence',
      types.map((type) => ({ type, ...items[type] })),
    );
    expect([role, accepted.map(({ index }) => types[index])]).toEqual([role, expected[role]]);
  }
});

it('shows an agent all claims, and of the trail only its own entries', async () => {
  const agent = await admin.as('agent', 'narrow');
  const [own] = await agent.publish({ type: 'turn', run: 'narrow', turn: 1, role: 'assistant', text: 'mine' });
  const [theirs, claim] = await keys.observer.publish(
    { type: 'turn', run: 'narrow', turn: 2, role: 'system', text: 'not for the agent' },
    { summary: 'Known', run: 'narrow' },
  );
  expect((await agent.all('/v1/events')).map(({ id }) => id)).toEqual([own.id]);
  expect((await agent.request('GET', `/v1/events/${theirs.id}`)).status).toBe(403);
  expect(await agent.all('/v1/claims', { run: 'narrow' })).toMatchObject([{ id: claim.id }]);
});

it('keeps workspaces apart, and gives a name to one of those who ask at once', async () => {
  const answers = await Promise.all([1, 2, 3].map(() => admin.request('POST', '/v1/workspaces', { name: 'tenant' })));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
  const tenant = new Api(server.url, answers.find(({ status }) => status === 201).body.key);
  const [{ id }] = await admin.publish({ summary: 'A secret plan', run: 'private' });
  for (const path of [`/v1/claims/${id}`, `/v1/claims/${id}/history`, `/v1/events/${id}`, '/v1/runs/private'])
    expect((await tenant.request('GET', path)).status).toBe(404);
  expect(await tenant.all('/v1/claims', { q: 'secret' })).toEqual([]);
  expect((await tenant.all('/v1/events')).map(({ event }) => event.type)).toEqual(['genesis', 'key']);
  expect((await tenant.request('POST', '/v1/workspaces', { name: 'more' })).status).toBe(403);
  expect((await tenant.request('DELETE', `/v1/keys/${(await admin.get('/v1/whoami')).id}`)).status).toBe(404);
  expect((await tenant.request('DELETE', `/v1/keys/${(await tenant.get('/v1/whoami')).id}`)).status).toBe(409);
});

it("keeps keys out of the ledger and the log, and tenants' names out of the metrics", async () => {
  const stored = JSON.stringify([await admin.all('/v1/events'), await admin.all('/v1/keys')]) + server.output();
  for (const { key } of Object.values(keys)) expect(stored).not.toContain(key);
  const { text } = await eventually(
    () => admin.request('GET', '/metrics'),
    ({ text }) => text.includes('readback_items_total{'),
  );
  expect(text).not.toMatch(/tenant|the-agent|narrow|secret plan/);
});

it('serves health, readiness and the reference without a key', async () => {
  const anyone = new Api(server.url);
  for (const path of ['/healthz', '/readyz', '/docs', '/docs/swagger-ui-bundle.js'])
    expect([path, (await anyone.request('GET', path)).status]).toEqual([path, 200]);
  expect((await anyone.request('GET', '/v1/nothing')).body).toMatchObject({ status: 404, code: 'not_found' });
  expect((await admin.request('GET', '/v1/runs/%E0%A4%A')).body).toMatchObject({ status: 400 });
});
