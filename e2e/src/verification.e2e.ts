import { startEmbeddedPostgres } from '@readback/platform';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';
import { startSystem } from './testing/system-of-record';

const TOKEN = 'token-that-must-stay-secret';
const BLOCKED = { status: 'blocked' };
let folder, system, shop, server, admin;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'readback-systems-'));
  [system, shop] = await Promise.all([startSystem(), startEmbeddedPostgres(folder)]);
  const client = new pg.Client(shop.url);
  await client.connect();
  await client.query(`create table orders (id text, status text, total numeric(10, 2), ref bigint); create sequence counter;
    insert into orders values ('o1', 'blocked', 12.50, 9007199254740993), ('twice', 'blocked', 1, 1), ('twice', 'active', 1, 1)`);
  await client.end();
  await writeFile(join(folder, 'cards.json'), `\ufeff${JSON.stringify({ f1: BLOCKED })}`);

  const api = (path, more = {}) => ({ method: 'api', url: `${system.url}/${path}/{entity}`, ...more });
  const sql = (query, more = {}) => ({ method: 'sql', source: 'shop', query, ...more });
  const capabilities = {
    api: api('cards', { probe: 'probe', headers: { authorization: 'Bearer ${BANK_TOKEN}' }, max_bytes: 1000 }),
    mistyped: api('mistyped', { probe: 'probe' }),
    unprobed: api('unprobed'),
    impatient: api('impatient', { timeout: '500ms' }),
    narrow: api('narrow', { concurrency: 2, timeout: '60s' }),
    short_lease: api('short', { timeout: '2s' }),
    elsewhere: api('cards', { workspace: 'other' }),
    row: sql('select status, total, ref from orders where id = $1;'),
    writes: sql("select nextval('counter') as status where $1 <> ''"),
    sleeps: sql("select pg_sleep(30) as status where $1 <> ''", { timeout: '200ms' }),
    file: { method: 'fixture', file: join(folder, 'cards.json') },
    feed: { method: 'event', publisher: 'core' },
    gateway: { method: 'tool_result', accepted_by: 'risk-team' },
  };
  server = await startServer({
    config: { sources: { shop: { url: '${SHOP_URL}' } }, capabilities },
    env: { BANK_TOKEN: TOKEN, SHOP_URL: shop.url },
  });
  admin = server.admin;
});
afterAll(async () => {
  system?.stop();
  await Promise.all([server?.stop(), shop?.stop()]);
  await rm(folder, { recursive: true, force: true });
});

let controls = 0;
/** Publishes a claim under a new control with one check, and gives its id. */
async function claimOn(capability, entity, check = {}, claim = {}, control = {}) {
  const id = `control-${controls++}`;
  await admin.apply({
    id,
    verification: { after: [{ capability, expect: BLOCKED, within: '100ms', ...check }] },
    ...control,
  });
  return (await admin.publish({ summary: 'Done.', control: id, entity, ...claim }))[0].id;
}
const firstRead = async (...args) => admin.claimWhen(await claimOn(...args), ({ checks }) => checks[0].outcome);
const verificationsOf = async (id) =>
  (await admin.all('/v1/events', { type: 'verification', limit: 1000 }))
    .map(({ event }) => event)
    .filter(({ claim }) => claim === id);
const codesOf = ({ findings }) => findings.map(({ code }) => code);

it.concurrent.each([
  ['a row', 'row', 'o1', { expect: { total: 12.5, ref: '9007199254740993' } }, 'match'],
  ['no row', 'row', "o1' or '1' = '1", {}, 'mismatch'],
  ['two rows', 'row', 'twice', {}, /more than one row/],
  ['a query that writes', 'writes', 'x', {}, /25006/],
  ['a query that takes too long', 'sleeps', 'x', {}, /timed out/],
  ['a fixture', 'file', 'f1', {}, 'match'],
  ['what a fixture lacks', 'file', 'constructor', {}, 'mismatch'],
  ['a 404 from a URL that has never worked', 'mistyped', 'x', {}, /URL may be wrong/],
  ['a path that climbs', 'api', '..', {}, /cannot be put in a URL/],
  ['a feed that has said nothing', 'feed', 'silent', {}, /no state/],
  ['a capability that is not configured', 'nowhere', 'x', {}, /no such capability/],
  ["another workspace's capability", 'elsewhere', 'x', {}, /no such capability/],
])('reads %s', async (_, capability, entity, check, expected) => {
  const { checks, status } = await firstRead(capability, entity, check);
  if (typeof expected === 'string')
    expect([checks[0].outcome, status]).toEqual([expected, expected === 'match' ? 'supported' : 'contradicted']);
  else
    expect([checks[0], status]).toMatchObject([
      { outcome: 'inconclusive', reason: expect.stringMatching(expected) },
      'uncertain',
    ]);
});

it.concurrent.each([
  [
    'a redirect',
    'api',
    (response) => response.writeHead(302, { location: '/cards/probe' }).end(),
    /redirects are not followed/,
  ],
  ['a huge answer', 'api', { ...BLOCKED, padding: 'x'.repeat(5000) }, /more than 1000 bytes/],
  ['a page of HTML', 'api', (response) => response.end('<html>'), /not JSON/],
  ['no answer', 'impatient', () => {}, /timed out/],
])('concludes nothing from %s, and records that once', async (name, capability, state, reason) => {
  const entity = name.replaceAll(' ', '-');
  system.states.set(entity, state);
  const claim = await firstRead(capability, entity);
  expect(claim).toMatchObject({
    status: 'uncertain',
    settled: false,
    findings: [{ code: 'unverifiable', message: expect.stringMatching(reason) }],
  });
  await eventually(
    () => system.readsOf(entity),
    (reads) => reads >= 3,
  );
  expect(await verificationsOf(claim.id)).toHaveLength(1);
});

it('keeps an entity to one segment of the path, sends the secret and records it nowhere', async () => {
  system.states.set('a/b?c#d', BLOCKED);
  expect((await firstRead('api', 'a/b?c#d')).level).toBe('verified');
  expect(system.requests).toContainEqual({
    url: '/cards/a%2Fb%3Fc%23d',
    headers: expect.objectContaining({ authorization: `Bearer ${TOKEN}` }),
  });
  const recorded = JSON.stringify(await admin.all('/v1/events', { limit: 1000 })) + server.output();
  for (const secret of [TOKEN, new URL(shop.url).password]) expect(recorded).not.toContain(secret);
});

it('believes a 404 once the capability has returned any state', async () => {
  const { id, status } = await firstRead('unprobed', 'missing');
  expect(status).toBe('uncertain');
  await firstRead('unprobed', 'probe');
  expect(codesOf(await admin.claimWhen(id, (claim) => claim.settled))).toEqual(['not_applied']);
});

it('records no mismatch while the system may still take its time', async () => {
  system.states.set('slow', { status: 'active' });
  const id = await claimOn('api', 'slow', { within: '5m' });
  await eventually(
    () => system.readsOf('slow'),
    (reads) => reads >= 2,
  );
  system.states.set('slow', BLOCKED);
  await admin.claimWhen(id, ({ level }) => level === 'verified');
  expect((await verificationsOf(id)).map(({ outcome }) => outcome)).toEqual(['match']);
});

it('reads again on request and at a recheck, and an outage never replaces a conclusive read', async () => {
  system.states.set('again', BLOCKED);
  const { id } = await firstRead('api', 'again');
  system.states.set('again', 503);
  expect(await admin.ok('POST', `/v1/claims/${id}/verify?wait=30s`)).toMatchObject({
    level: 'verified',
    checks: [{ outcome: 'match' }],
  });
  system.states.set('again', { status: 'active' });
  expect(await admin.claimWhen(id, ({ status }) => status !== 'supported')).toMatchObject({
    level: 'claimed',
    findings: [{ code: 'reversed' }],
  });
  system.states.set('again', BLOCKED);
  expect(await admin.ok('POST', `/v1/claims/${id}/verify?wait=30s`)).toMatchObject({
    level: 'verified',
    status: 'supported',
  });

  let reads = 0;
  system.states.set('undone', (response) =>
    response.end(JSON.stringify(reads++ === 0 ? BLOCKED : { status: 'active' })),
  );
  const undone = await claimOn('api', 'undone', { recheck: ['300ms'] });
  expect(codesOf(await admin.claimWhen(undone, ({ status }) => status === 'contradicted'))).toEqual(['reversed']);
});

it('reads nothing for a claim that is too old or undated, but an agent cannot make its claim old', async () => {
  system.states.set('old', BLOCKED);
  for (const age of [{ event_ts: '2020-01-01T00:00:00Z' }, { undated: true }]) {
    const claim = await admin.get(`/v1/claims/${await claimOn('api', 'old', {}, age)}`);
    expect(claim).toMatchObject({ status: 'uncertain', settled: true, findings: [{ code: 'unverifiable' }] });
    expect((await admin.request('POST', `/v1/claims/${claim.id}/verify`)).status).toBe(409);
    expect(system.readsOf('old')).toBe(0);
  }
  const agent = await admin.as('agent');
  const [{ id }] = await agent.publish({
    summary: 'Done.',
    control: `control-${controls - 1}`,
    entity: 'old',
    event_ts: '2020-01-01T00:00:00Z',
    undated: true,
  });
  expect((await admin.claimWhen(id, ({ settled }) => settled)).level).toBe('verified');
});

it('gives up, and says so, when a claim grows too old during an outage', async () => {
  system.states.set('outage', 503);
  const id = await claimOn('api', 'outage', {}, {}, { valid_for: '500ms' });
  expect(await admin.claimWhen(id, ({ settled }) => settled)).toMatchObject({
    status: 'uncertain',
    findings: [{ message: expect.stringContaining('too old') }],
  });
});

it("reads a publisher's latest state by its time, and no other publisher's", async () => {
  const state = (status, day) => ({
    type: 'state',
    entity: 'fed',
    state: { status },
    event_ts: `2026-06-${day}T00:00:00Z`,
  });
  await (await admin.as('observer', 'core')).publish(state('blocked', 16), state('active', 15));
  await admin.publish(state('active', 17));
  expect(await firstRead('feed', 'fed')).toMatchObject({ level: 'verified', checks: [{ method: 'event' }] });
});

it('accepts a confirming result as the state, even one that comes late', async () => {
  const { id, status } = await firstRead('gateway', 'g', {}, { run: 'gateway' }, { action: { name: 'block' } });
  expect(status).toBe('uncertain');
  await admin.publish(
    { type: 'action', run: 'gateway', call_id: 1, name: 'block' },
    { type: 'result', run: 'gateway', call_id: 1, ok: true, output: BLOCKED },
  );
  expect(await admin.claimWhen(id, ({ settled }) => settled)).toMatchObject({
    level: 'verified',
    checks: [{ method: 'tool_result' }],
  });
});

it('forgets the read of a result that no longer counts', async () => {
  const call = (turn, output) => [
    { type: 'action', run: 'later', call_id: turn, turn, name: 'block' },
    { type: 'result', run: 'later', call_id: turn, ok: true, output },
  ];
  await admin.publish(...call(1, BLOCKED));
  const { id, level } = await firstRead(
    'gateway',
    'g',
    {},
    { run: 'later', turn: 5 },
    { action: { name: 'block', latest: true } },
  );
  expect(level).toBe('verified');
  await admin.publish(...call(3, { status: 'active' }));
  expect(codesOf(await admin.get(`/v1/claims/${id}`, { wait: '30s' }))).toEqual(['not_applied']);
});

it('lets a stuck system hold up only its own reads, at most its concurrency at once', async () => {
  const held = [];
  system.states.set('stuck', (response) => held.push(response));
  const stuck = [];
  while (stuck.length < 5) stuck.push(await claimOn('narrow', 'stuck'));
  await eventually(
    () => held.length,
    (count) => count >= 2,
  );
  system.states.set('quick', BLOCKED);
  expect((await firstRead('api', 'quick')).level).toBe('verified');
  expect(held).toHaveLength(2);
  system.states.set('stuck', BLOCKED);
  for (const response of held) response.end(JSON.stringify(BLOCKED));
  for (const id of stuck) await admin.claimWhen(id, ({ level }) => level === 'verified');
});

it('makes the read of a worker that was killed in the middle of it', async () => {
  system.states.set('orphan', () => {});
  const id = await claimOn('short_lease', 'orphan');
  await eventually(() => system.readsOf('orphan'), Boolean);
  await server.restart('SIGKILL', async () => system.states.set('orphan', BLOCKED));
  expect((await admin.claimWhen(id, ({ settled }) => settled)).level).toBe('verified');
});
