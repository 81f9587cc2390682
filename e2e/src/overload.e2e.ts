import { Readback } from '@readback/sdk';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import pg from 'pg';
import { runCommand } from './testing/command';
import { eventually } from './testing/eventually';
import { ON_CLUSTER, startServer } from './testing/server';
import { startSystem } from './testing/system-of-record';

const MIB = 2 ** 20;
let server, system, quiet;

beforeAll(async () => {
  system = await startSystem();
  const capability = (workspace) => ({ method: 'api', url: `${system.url}/cards/{entity}`, timeout: '60s', workspace });
  server = await startServer({ config: { capabilities: { dead: capability('hung'), alive: capability('quiet') } } });
  quiet = await server.admin.workspace('quiet');
});
afterAll(async () => {
  system?.stop();
  await server?.stop();
});

/** A sum over the lines of `/metrics` that match. */
const metric = async (pattern) =>
  (await server.metrics())
    .split('\n')
    .filter((line) => pattern.test(line))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
const admission = (field, bound) => metric(new RegExp(`^readback_admission_${field}\\{bound="${bound}"`));
const refusals = () => metric(/^readback_http_request_seconds_count.*status="429"/);
const whenAll = (field, bound, amount) =>
  eventually(
    () => admission(field, bound),
    (value) => value === amount,
  );

/** Runs `work` while another session holds a lock. */
async function locking(statement, work) {
  const client = new pg.Client(server.databaseUrl);
  await client.connect();
  try {
    await client.query(`begin; ${statement}`);
    return await work();
  } finally {
    await client.end();
  }
}

/** Announces a body, and sends only its first byte. */
function announce({ url, key }, path, bytes, headers = {}) {
  const sending = request(url + path, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${key}`,
      'content-type': 'application/json',
      'content-length': bytes,
      ...headers,
    },
  });
  sending.on('error', () => {}).write('[');
  return sending;
}

/** Takes all of a workspace's share of memory, and gives a function that frees it. */
async function fill(api) {
  await whenAll('taken', 'held', 0);
  const senders = [announce(api, '/v1/evidence', 16 * MIB), announce(api, '/v1/evidence', 16 * MIB)];
  await eventually(
    () => admission('taken', 'held'),
    (bytes) => bytes > 32 * MIB,
  );
  // They keep up the least pace that is asked of a sender.
  const pace = setInterval(() => senders.forEach((sender) => sender.write(' '.repeat(8192))), 100);
  return () => {
    clearInterval(pace);
    senders.forEach((sender) => sender.destroy());
  };
}

async function neighbourIsServed() {
  const [{ id }] = await quiet.publish({ summary: crypto.randomUUID() });
  await quiet.get(`/v1/claims/${id}`);
}

const turns = (run, count, length) =>
  Array.from({ length: count }, (_, turn) => ({ type: 'turn', run, turn, role: 'user', text: 'x'.repeat(length) }));

test('a workspace that has had its share is refused before its body is read, on every way in, and no other is', async () => {
  const busy = await server.admin.workspace('busy');
  const guilty = await busy.ok('POST', '/v1/keys', { name: 'flood', role: 'agent' });
  const free = await fill(busy);
  try {
    for (const path of ['/v1/evidence', '/v1/traces', '/mcp', '/v1/definitions']) {
      const sending = announce(busy, path, 1000);
      const [answer] = await once(sending, 'response');
      expect([path, answer.statusCode, answer.headers['retry-after']]).toEqual([path, 429, '1']);
      expect(JSON.stringify(await json(answer))).toContain('try again');
      sending.destroy();
    }
    await neighbourIsServed();
    await busy.get('/v1/claims');
    await busy.ok('DELETE', `/v1/keys/${guilty.id}`);
  } finally {
    free();
  }
  await whenAll('taken', 'held', 0);
  await busy.publish({ summary: 'room again' });
});

test('the SDK and the command come back when they are told, and lose nothing', async () => {
  const api = await server.admin.workspace('patient');
  const folder = await mkdtemp(join(tmpdir(), 'readback-test-'));
  await writeFile(join(folder, 'items.json'), JSON.stringify(turns('command', 20, 1)));
  const client = new Readback({ url: api.url, key: api.key });
  const moreRefusals = async (start) => {
    const before = await refusals();
    const started = start();
    await eventually(refusals, (count) => count > before);
    return { started };
  };
  const free = await fill(api);
  const { started: command } = await moreRefusals(() => runCommand(api, 'publish', join(folder, 'items.json')));
  await moreRefusals(() => turns('sdk', 20, 1).forEach((turn) => client.record(turn))).finally(free);
  await client.flush();
  expect(await command).toMatchObject({ code: 0 });
  await rm(folder, { recursive: true });
  for (const run of ['command', 'sdk'])
    expect((await api.all('/v1/events', { run })).map(({ event }) => event.turn)).toEqual([...Array(20).keys()]);
});

test('behind a ledger that is held up, bodies wait unparsed, the rest are refused, and all that is taken is kept', async () => {
  const api = await server.admin.workspace('stuck');
  const statuses = [];
  const answers = await locking(`select from workspaces where name = 'stuck' for update`, async () => {
    const before = await refusals();
    const sent = Array.from({ length: 48 }, async (_, run) => {
      const { status } = await api.request('POST', '/v1/evidence', turns(`r${run}`, 1, 1_000_000));
      statuses[run] = status;
    });
    await eventually(refusals, (count) => count > before);
    expect(await admission('taken', 'held')).toBeLessThan(34 * MIB);
    expect(await admission('taken', 'work')).toBeLessThan(6 * MIB);
    // On Kafka the neighbour may be on the partition that this lock holds up.
    if (!ON_CLUSTER) await neighbourIsServed();
    return sent;
  });
  await Promise.all(answers);
  expect(new Set(statuses)).toEqual(new Set([200, 429]));
  const taken = statuses.flatMap((status, run) => (status === 200 ? `r${run}` : []));
  expect((await api.all('/v1/runs')).map(({ run }) => run).sort()).toEqual(taken.sort());
});

test('a client that leaves does not free the room that its work still takes', async () => {
  const api = await server.admin.workspace('leaving');
  await locking(`select from workspaces where name = 'leaving' for update`, async () => {
    const rest = `{"summary":"${'x'.repeat(1000)}"}]`;
    const sending = announce(api, '/v1/evidence', 1 + rest.length).end(rest);
    const taken = await eventually(() => admission('taken', 'work'), Boolean);
    await new Promise((resolve) => sending.destroy().once('close', resolve));
    await api.get('/v1/whoami');
    expect(await admission('taken', 'work')).toBe(taken);
  });
  await whenAll('taken', 'work', 0);
});

test("one workspace's slow reads leave database connections to the others", async () => {
  const api = await server.admin.workspace('reader');
  const reads = await locking('lock table questions', async () => {
    const sent = Array.from({ length: 40 }, () => api.request('GET', '/v1/questions'));
    await eventually(
      () => admission('waiting', 'reads'),
      (waiting) => waiting > 20,
    );
    await neighbourIsServed();
    expect(await admission('taken', 'reads')).toBe(6);
    return sent;
  });
  for (const { status } of await Promise.all(reads)) expect([200, 429]).toContain(status);
});

test('a dead capability and its long polls hold up no other workspace', async () => {
  const hung = await server.admin.workspace('hung');
  const control = (capability) => ({
    id: 'c',
    verification: { after: [{ capability, expect: { status: 'active' } }] },
  });
  await Promise.all([hung.apply(control('dead')), quiet.apply(control('alive'))]);
  const entities = Array.from({ length: 100 }, (_, at) => `card_${at}`);
  const revival = new AbortController();
  const revived = once(revival.signal, 'abort');
  for (const entity of entities)
    system.states.set(entity, (response) => revived.then(() => response.end('{"status":"active"}')));
  const [{ id }] = await hung.publish(...entities.map((entity) => ({ summary: 'done', control: 'c', entity })));
  const leave = new AbortController();
  const polls = Array.from({ length: 513 }, () =>
    fetch(`${hung.url}/v1/claims/${id}?wait=120s`, {
      headers: { authorization: `Bearer ${hung.key}` },
      signal: leave.signal,
    }),
  );
  try {
    expect((await Promise.race(polls)).status).toBe(429);
    await eventually(() => system.requests.length, Boolean);
    const [own] = await quiet.publish({ summary: 'done', control: 'c', entity: 'probe' });
    expect(await quiet.get(`/v1/claims/${own.id}`, { wait: '45s' })).toMatchObject({ level: 'verified' });
    await hung.publish({ summary: 'its own writes go on too' });
  } finally {
    leave.abort();
    revival.abort();
  }
  await eventually(
    () => hung.all('/v1/claims', { level: 'verified' }),
    ({ length }) => length === entities.length,
  );
  await whenAll('taken', 'waits', 0);
});

test("a replay does not wait for all of another workspace's", async () => {
  const [many, one] = [await server.admin.workspace('replaying'), await server.admin.workspace('replaying-once')];
  for (const api of [many, one]) await api.publish({ summary: 'to replay' });
  await locking('lock table grades', async () => {
    for (const name of 'abcdef') await many.ok('POST', '/v1/replays', { name });
    await one.ok('POST', '/v1/replays', { name: 'a' });
  });
  const finished = async (api, name) =>
    (
      await eventually(
        () => api.get(`/v1/replays/${name}`),
        ({ status }) => status === 'finished',
      )
    ).finished_at;
  const [own, ...others] = await Promise.all([
    finished(one, 'a'),
    ...[...'abcdef'].map((name) => finished(many, name)),
  ]);
  expect(others.filter((time) => time > own).length).toBeGreaterThanOrEqual(4);
});

test('a stream of more than one round can hold resumes wherever it was cut', async () => {
  const api = await server.admin.workspace('streaming');
  const seqs = (await api.publish(...turns('r', 40, 300_000))).map(({ seq }) => seq);
  const { changes } = new Readback({ url: api.url, key: api.key });
  const heard = [];
  for (let lastEventId; heard.length < seqs.length;) {
    for await (const { id, data } of changes.follow({ after_seq: -1, type: 'turn' }, { lastEventId })) {
      lastEventId = id;
      if (heard.push(data.seq) % 8 === 0) break;
    }
  }
  expect(heard).toEqual(seqs);
});
