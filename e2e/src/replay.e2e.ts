import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pg from 'pg';
import { runCommand } from './testing/command';
import { eventually } from './testing/eventually';
import { publishMany } from './testing/publish-many';
import { startServer } from './testing/server';
import { startSystem } from './testing/system-of-record';

const BLOCK = { id: 'block', action: { name: 'block_card', arguments: { card_id: '{entity}' } } };
const checked = (check) => ({ ...BLOCK, verification: { after: [{ capability: 'cards', ...check }] } });
const LIVE = '(select view from workspaces where name = $1)';
let server, system;

beforeAll(async () => {
  system = await startSystem();
  const cards = { method: 'api', url: `${system.url}/cards/{entity}`, probe: 'probe' };
  server = await startServer({ config: { capabilities: { cards } } });
});

afterAll(async () => {
  await server?.stop();
  system?.stop();
});

async function connect() {
  const client = new pg.Client(server.databaseUrl).on('error', () => {});
  await client.connect();
  return client;
}

async function sql(text, ...values) {
  const client = await connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

const call = (run, entity, ok = true) => [
  { type: 'action', run, call_id: 'c', name: 'block_card', arguments: { card_id: entity } },
  { type: 'result', run, call_id: 'c', ok, output: { blocked: ok }, provider_id: run },
];
const blocked = (run, entity) => ({ run, summary: `${entity} is blocked.`, control: 'block', entity });
const conversation = (run, ok = true) => [blocked(run, run), ...call(run, run, ok)];
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();
const ended = (api, path) =>
  eventually(
    () => api.get(path),
    ({ status }) => status !== 'running',
  );

async function replay(api, body) {
  await api.ok('POST', '/v1/replays', body);
  return ended(api, `/v1/replays/${body.name}`);
}

test('a replay answers claims, the trail and the graph as the live view did then', async () => {
  const admin = await server.admin.workspace('then');
  await admin.apply(BLOCK);
  const [, , , claim] = await admin.publish(...conversation('a'), blocked('b', 'b'));
  const { recorded_at: as_of } = await admin.get(`/v1/events/${claim.id}`);
  await eventually(
    () => admin.get('/v1/claims'),
    ({ watermark }) => watermark >= as_of,
  );
  await admin.publish(...call('b', 'b', false), ...conversation('c'));

  for (const [view, moment] of Object.entries({ time: { as_of }, seq: { as_of_seq: claim.seq } })) {
    const progress = { done: claim.seq + 1, total: claim.seq + 1 };
    expect(await replay(admin, { name: view, ...moment })).toMatchObject({
      status: 'finished',
      progress,
      differences: [],
    });
    for (const path of ['/v1/claims', '/v1/events', '/v1/runs/b', `/v1/provenance/${claim.id}`]) {
      const { watermark, ...live } = await admin.get(path, moment);
      expect(await admin.get(path, { view })).toEqual({ ...live, watermark: expect.any(String) });
    }
    expect((await admin.get(`/v1/claims/${claim.id}`, { view })).status).toBe('uncertain');
  }
  expect(await replay(admin, { name: 'empty', as_of: '2001-01-01' })).toMatchObject({ as_of_seq: -1, differences: [] });
});

test('other controls list each claim that would change, derived ones too, and touch nothing', async () => {
  const admin = await server.admin.workspace('what-if');
  const saying = (...says) => ({ ...BLOCK, claims_from: { says: says.map((word) => `(?P<entity>\\w+) is ${word}`) } });
  await admin.apply(saying('stopped', 'frozen'));
  const [same, , , changed] = await admin.publish(...conversation('a'), ...conversation('b', false), {
    type: 'turn',
    run: 'a',
    turn: 1,
    role: 'assistant',
    text: 'x is stopped, a is frozen, y is closed',
  });
  const live = await admin.all('/v1/claims');
  const file = join(server.data, 'controls.yaml');
  const other = { ...saying('frozen', 'closed'), action: { name: 'block_card', arguments: { card_id: 'a' } } };
  await writeFile(file, JSON.stringify({ controls: [other] }));

  const { code, stdout } = await runCommand(admin, 'replay', '--controls', file, '--name', 'v2', '--json');
  const { differences, difference_count } = JSON.parse(stdout);
  expect([code, difference_count]).toEqual([0, 3]);
  expect(differences.map(({ summary, change }) => [summary, change])).toEqual([
    ['b is blocked.', 'changed'],
    ['x is stopped', 'removed'],
    ['y is closed', 'added'],
  ]);
  expect(differences[0]).toMatchObject({
    id: changed.id,
    live: { status: 'contradicted' },
    replayed: { status: 'uncertain' },
  });
  expect((await admin.get(`/v1/claims/${same.id}`, { view: 'v2' })).control).toEqual({ id: 'block', version: 0 });
  expect(await admin.all('/v1/claims')).toEqual(live);

  const mistyped = await replay(admin, { name: 'mistyped', controls: [BLOCK, { ...BLOCK, id: 'Block' }] });
  expect(mistyped).toMatchObject({ controls: ['block', 'Block'], new_controls: ['Block'] });

  const first = await admin.get('/v1/replays/v2', { limit: 2 });
  const second = await admin.get('/v1/replays/v2', { limit: 2, cursor: first.next });
  expect([...first.differences, ...second.differences, second.next]).toEqual([...differences, null]);

  await writeFile(file, 'controls:\n  - id: block\n    action: { name: x, colour: red }\n');
  expect(await runCommand(admin, 'replay', '--controls', file)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('controls.yaml:3'),
  });
});

test('views are listed and dropped, a name is not taken twice, and each role keeps to its part', async () => {
  const admin = await server.admin.workspace('views');
  const [reader, observer] = [await admin.as('reader'), await admin.as('observer')];
  const statusOf = async (api, ...request) => (await api.request(...request)).status;
  await admin.publish({ summary: 'one' });
  const started = await replay(reader, { name: 'own' });
  await replay(admin, { name: 'kept' });

  expect(await reader.ok('POST', '/v1/replays', { name: 'own' })).toEqual(started);
  await admin.publish({ summary: 'two' });
  expect(await statusOf(reader, 'POST', '/v1/replays', { name: 'own' })).toBe(409);
  expect(await statusOf(reader, 'POST', '/v1/replays', { name: '../x' })).toBe(400);
  expect(await statusOf(observer, 'POST', '/v1/replays', { name: 'x' })).toBe(403);
  expect(await statusOf(reader, 'POST', '/v1/rebuild')).toBe(403);
  expect(await statusOf(reader, 'DELETE', '/v1/replays/kept')).toBe(403);
  expect(await statusOf(server.admin, 'GET', '/v1/replays/kept')).toBe(404);

  const [{ id: view }] = await sql(`select id from views where name = 'own'`);
  await reader.ok('DELETE', '/v1/replays/own');
  expect((await admin.all('/v1/replays')).map(({ name }) => name)).toEqual(['kept']);
  expect(await statusOf(admin, 'GET', '/v1/claims?view=own')).toBe(404);
  const rows = () => sql('select from claims where view = $1 union all select from grades where view = $1', view);
  expect(await rows()).toHaveLength(2);
  await sql(`update discarded_views set discarded_at = now() - interval '1 hour'`);
  await eventually(rows, ({ length }) => length === 0);

  for (let at = 1; at < 32; at++) await admin.ok('POST', '/v1/replays', { name: `v${at}` });
  expect((await admin.request('POST', '/v1/replays', { name: 'more' })).body.detail).toMatch(/at most 32 replays/);
});

test('a changed check is reported as never read, and a rebuild mends views and due checks without reading the past', async () => {
  const { admin } = server;
  const state = { status: 'blocked' };
  system.states.set('done', state).set('slow', { status: 'processing' });
  await admin.apply(checked({ expect: state, pending: { status: 'processing' } }));
  const [done, , , slow] = await admin.publish(...conversation('done'), ...conversation('slow'));
  await admin.claimWhen(done.id, ({ level }) => level === 'verified');
  await admin.claimWhen(slow.id, ({ checks }) => checks[0].outcome === 'inconclusive');
  const reads = system.readsOf('done');

  const stricter = await replay(admin, { name: 'stricter', controls: [checked({ expect: { status: 'closed' } })] });
  expect(stricter.unread_count).toBe(2);
  expect(stricter.differences[0]).toMatchObject({
    id: done.id,
    unread: ['cards'],
    replayed: { status: 'uncertain', level: 'confirmed', findings: ['awaiting_verification'] },
  });

  const claims = await admin.all('/v1/claims');
  await sql(
    `update grades set grade = replace(grade, '"supported"', '"contradicted"') where view = ${LIVE}`,
    'default',
  );
  await sql('delete from checks');
  const check = await runCommand(admin, 'replay');
  expect(check).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(`contradicted, verified +supported, verified.*${done.id}`),
  });

  expect((await runCommand(admin, 'rebuild')).code).toBe(0);
  expect((await admin.all('/v1/claims')).map(({ status }) => status)).toEqual(claims.map(({ status }) => status));
  system.states.set('slow', state);
  await admin.claimWhen(slow.id, ({ level }) => level === 'verified');
  expect(system.readsOf('done')).toBe(reads);
  expect((await replay(admin, { name: 'mended' })).differences).toEqual([]);
});

test('reads and writes go on during a rebuild, and evidence that spans its steps binds', async () => {
  const admin = await server.admin.workspace('busy');
  await admin.apply({ ...BLOCK, acknowledgement: { provider: 'bank' } });
  const ack = (run) => ({ type: 'ack', provider: 'bank', provider_id: run, ok: true });
  await publishMany(admin, [...many(1_200, (at) => conversation(`r${at}`)), ...many(1_000, (at) => ack(`r${at}`))]);
  const view = () => sql(`select ${LIVE}`, 'busy');
  const old = await view();

  await admin.ok('POST', '/v1/rebuild');
  let at = 0;
  const publish = async () => {
    const [claim] = await admin.publish(...conversation(`n${at}`), ack(`n${at++}`));
    expect((await admin.get(`/v1/claims/${claim.id}`)).status).toBe('supported');
    return admin.get('/v1/rebuild');
  };
  expect((await eventually(publish, ({ status }) => status !== 'running')).status).toBe('finished');
  expect(await view()).not.toEqual(old);
  await admin.publish(ack('r1199'));
  expect(await admin.all('/v1/claims', { status: 'uncertain' })).toHaveLength(199);
  expect(await admin.all('/v1/claims', { status: 'supported', limit: 1000 })).toHaveLength(1_001 + at);
});

test('after a kill, a replay resumes where it was, and a view that older code folded is rebuilt', async () => {
  const admin = await server.admin.workspace('killed');
  await admin.apply(BLOCK);
  const [first] = await publishMany(
    admin,
    many(700, (at) => conversation(`r${at}`)),
  );
  await admin.publish({ summary: 'last', cites: [{ event: first.id }] });

  // Only the last step writes a link, so the replay stops before it.
  const blocker = await connect();
  await blocker.query('begin; lock table links in share mode');
  await admin.ok('POST', '/v1/replays', { name: 'long' });
  const halfway = await eventually(
    () => admin.get('/v1/replays/long'),
    ({ progress }) => progress.done > 0,
  );
  expect(halfway).toMatchObject({ status: 'running', progress: { done: 2_000 } });
  expect(halfway).not.toHaveProperty('differences');
  expect((await admin.request('GET', '/v1/claims?view=long')).body.detail).toMatch(/not finished/);
  await admin.publish(...conversation('meanwhile'));
  await sql(`update views set fold_version = 0 where id = ${LIVE}`, 'killed');
  await server.restart('SIGKILL', () => blocker.end());

  expect(await ended(admin, '/v1/replays/long')).toMatchObject({ status: 'finished', differences: [] });
  expect(await admin.all('/v1/claims', { view: 'long', limit: 1000 })).toHaveLength(701);
  expect((await ended(admin, '/v1/rebuild')).status).toBe('finished');
  for (const query of [{ view: 'long' }, {}])
    expect((await admin.get(`/v1/provenance/${first.id}`, { direction: 'dependents', ...query })).edges).toHaveLength(
      1,
    );
});

test('a batch that makes too many claims to hold at once is graded whole: live, in a replay and offline', async () => {
  const admin = await server.admin.workspace('many-claims');
  await admin.apply({ ...BLOCK, claims_from: { says: 'blocked .*', entities: 'c\\d+' } });
  const text = `blocked ${Array.from({ length: 2_600 }, (_, n) => `c${n}`).join(' ')}`;
  const turns = [1, 2, 3, 4].map((turn) => ({ type: 'turn', run: 'r', turn, role: 'assistant', text }));
  await publishMany(admin, [...turns, ...call('r', 'c7')]);
  const supported = async (query) =>
    (await admin.all('/v1/claims', { status: 'supported', ...query })).map(({ turn }) => turn);
  expect(await supported()).toEqual([4, 3, 2, 1]);

  expect(await runCommand(admin, 'replay', '--name', 'again')).toMatchObject({ code: 0 });
  expect(await supported({ view: 'again' })).toEqual([4, 3, 2, 1]);

  const file = join(server.data, 'many-claims.jsonl');
  await writeFile(file, (await admin.request('GET', '/v1/log/export')).text);
  const key = (await admin.request('GET', '/v1/log/key')).text.trim();
  const { claims } = JSON.parse((await runCommand(admin, 'verify', file, '--key', key, '--json')).stdout);
  expect(claims).toHaveLength(10_400);
  expect(claims.filter(({ status }) => status === 'supported')).toHaveLength(4);
});
