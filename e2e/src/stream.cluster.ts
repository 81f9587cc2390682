import { randomUUID } from 'node:crypto';
import { newDatabase } from './stack/tenancy';
import { Api } from './testing/api';
import { eventually } from './testing/eventually';
import { ADMIN_KEY, openInstallation, operate } from './testing/installation';
import { deleteBefore, kcat, metric, produce, withAdmin } from './testing/kafka';
import { whenReady } from './testing/server';

const ALL = 'api,projector,verifier';
const IMPATIENT = { env: { READBACK_LEDGER_WAIT: '1s' } };
const brokers = process.env.KAFKA_BROKERS;
let site, topic;

beforeEach(async () => {
  site = await openInstallation(process.env, { KAFKA_PARTITIONS: '1' });
  topic = site.env.KAFKA_TOPIC;
});
afterEach(() => site.close());

async function startAll(other?) {
  const running = await site.start(ALL, other);
  await whenReady(running);
  return { running, admin: new Api(running.url, ADMIN_KEY) };
}

const get = ({ url }, path) => new Api(url).request('GET', path);
const queue = (api, ...items) => api.request('POST', '/v1/evidence', items, { prefer: 'respond-async' });
const end = async () => Number((await withAdmin(brokers, (admin) => admin.fetchTopicOffsets(topic)))[0].high);
const fateOf = async (api, { id }) =>
  (
    await eventually(
      () => api.request('GET', `/v1/events/${id}`),
      ({ status }) => status === 200,
    )
  ).body;
const heldUp = (running, cause) =>
  eventually(
    () => get(running, '/readyz'),
    ({ status, body }) => status === 503 && cause.test(body.detail),
  );

it('plays the demo', async () => {
  const demo = await site.start(ALL, { args: ['--demo'], ready: /Ctrl-C/ });
  expect(demo.output()).toMatch(/really was blocked +verified +supported\n/);
  expect(demo.output()).toMatch(/nothing changed +confirmed +contradicted +not_applied\n/);
  expect(await demo.end()).toBe(0);
});

it('starts in any order, queues while no projector runs, and later tells what became of each item', async () => {
  const [api] = await Promise.all([site.start('api', IMPATIENT), site.start('verifier')]);
  const admin = new Api(api.url, ADMIN_KEY);
  await heldUp(api, /no projector has opened/);
  const projector = await site.start('projector');
  await Promise.all([api, projector].map(whenReady));
  const [first] = await admin.publish({ summary: 'First', idempotency_key: 'k' });
  const firstFate = await fateOf(admin, first);
  await projector.end();

  const items = [
    { summary: 'New' },
    { summary: 'First', idempotency_key: 'k', event_ts: '2026-06-15T10:00:00Z' },
    { summary: 'Other', idempotency_key: 'k' },
  ];
  const [eager, patient] = await Promise.all([
    queue(admin, ...items),
    admin.request('POST', '/v1/evidence', { summary: 'Waited for' }),
  ]);
  expect([eager.status, patient.status]).toEqual([202, 202]);
  expect(eager.body.accepted).toEqual(items.map((_, index) => ({ index, id: expect.any(String) })));

  await site.start('projector');
  expect(
    await Promise.all([...eager.body.accepted, ...patient.body.accepted].map((item) => fateOf(admin, item))),
  ).toMatchObject([
    { event: { summary: 'New' } },
    { id: first.id, seq: firstFate.seq },
    { event: { type: 'refusal', code: 'idempotency_conflict' } },
    { event: { summary: 'Waited for' } },
  ]);
  await eventually(
    () => withAdmin(brokers, (kafka) => kafka.fetchOffsets({ groupId: `${topic}.projector`, topics: [topic] })),
    ([{ partitions }]) => Number(partitions[0].offset) >= 4,
  );
});

it('splits a request of many megabytes, and answers with the fate of each item', async () => {
  const { admin } = await startAll();
  const turn = (n, text) => ({ type: 'turn', run: 'long', turn: n, role: 'user', text, idempotency_key: `${n}` });
  const large = Array.from({ length: 6 }, (_, n) => turn(n, '€'.repeat(340_000)));
  const small = Array.from({ length: 1200 }, (_, n) => turn(6 + n, 'Hello'));
  const accepted = await admin.publish(...large, ...small);
  expect(accepted.map(({ seq }) => seq)).toEqual(accepted.map((_, at) => 2 + at));
  expect((await admin.get(`/v1/events/${accepted[5].id}`)).event.text).toBe(large[5].text);

  const again = small.map((item, at) => (at % 2 ? { ...item, text: 'Changed' } : item));
  const answer = await admin.ok('POST', '/v1/evidence', again);
  expect(answer.accepted).toEqual(
    accepted.slice(6).flatMap((first, index) => (index % 2 ? [] : [{ ...first, index, duplicate: true }])),
  );
  expect(answer.rejected.map(({ index, message }) => [index, message.slice(-64)])).toEqual(
    accepted.slice(6).flatMap(({ id }, index) => (index % 2 ? [[index, id]] : [])),
  );
});

it('is changed by no forged, altered or copied record', async () => {
  const { running, admin } = await startAll();
  await admin.apply({ id: 'refund', action: { name: 'old_name' } });
  await admin.apply({ id: 'refund', action: { name: 'new_name' } });
  const before = await admin.all('/v1/events');
  const genuine = (await kcat(brokers, ['-C', '-e', '-q', '-J', '-t', topic]))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .find(({ payload }) => payload.includes('old_name'));
  const [value, headers] = [genuine.payload, { mac: genuine.headers[1] }];
  const altered = value.replace('old_name', 'any_name').replace(/"serial":\d+/, '"serial":9999');
  const messages = [{ value, headers }, { value: altered, headers }, { value: altered }, { value: null, headers }];
  await produce(brokers, { topic, messages });
  await kcat(brokers, ['-P', '-t', topic, '-X', 'compression.codec=zstd'], 'junk '.repeat(100));

  const [{ seq }] = await admin.publish({ summary: 'After the forgeries' });
  expect([seq, (await admin.all('/v1/events')).slice(0, -1)]).toEqual([before.length, before]);
  const skipped = async (reason) =>
    metric((await get(running, '/metrics')).text, `readback_stream_skipped_records_total{reason="${reason}"`);
  await eventually(
    () => Promise.all(['forged', 'repeated'].map(skipped)),
    ([forged, repeated]) => forged === 4 && repeated === 1,
  );
});

it('stops at records that retention took, until the operator gives them up', async () => {
  const [api, projector] = await Promise.all([site.start('api'), site.start('projector')]);
  await whenReady(api);
  const admin = new Api(api.url, ADMIN_KEY);
  await projector.end();
  await queue(admin, { summary: 'Deleted' });
  const low = await end();
  await queue(admin, { summary: 'Kept' });
  await deleteBefore(brokers, topic, 0, low);

  const later = await site.start('projector');
  await heldUp(later, /partition 0 .* were deleted before they were read/);
  expect(metric((await get(later, '/metrics')).text, 'readback_stream_lag_records')).toBeGreaterThanOrEqual(2);
  expect(await site.query('select from claims')).toEqual([]);

  await site.query('update stream_positions set next = $1, time = null where partition = 0', [low]);
  await whenReady(later);
  expect((await admin.all('/v1/claims')).map(({ summary }) => summary)).toEqual(['Kept']);
});

it('stops at a topic that was made anew, however long it has grown, and moves to another', async () => {
  const { running, admin } = await startAll();
  const [{ id }] = await admin.publish({ summary: 'Before' });
  await running.end();
  const length = await end();
  await withAdmin(brokers, async (kafka) => {
    await kafka.deleteTopics({ topics: [topic] });
    await eventually(kafka.listTopics, (topics) => !topics.includes(topic));
  });
  const projector = await site.start('projector');
  await heldUp(projector, /but now ends at 0/);
  await produce(brokers, { topic, messages: Array(length + 1).fill({ value: 'other' }) });
  await heldUp(projector, /no longer the one that was read/);
  await projector.end();

  const env = { ...site.env, KAFKA_TOPIC: `${topic}.2` };
  const move = (...args) => operate(env, 'move', '--data', site.data, ...args);
  expect(await move()).toMatchObject({ code: 2, output: expect.stringContaining('--abandon-topic') });
  expect(await move('--abandon-topic')).toMatchObject({ code: 0 });
  expect(await (await startAll({ env })).admin.publish({ summary: 'Before' })).toMatchObject([{ id, duplicate: true }]);
});

it('refuses to start on a topic with unsafe settings, or on another stream than the database has', async () => {
  await withAdmin(brokers, (admin) =>
    admin.createTopics({
      waitForLeaders: false,
      topics: [{ topic, configEntries: [{ name: 'cleanup.policy', value: 'compact' }] }],
    }),
  );
  await expect(site.start(ALL)).rejects.toThrow(/LogAppendTime.*cleanup\.policy=delete.*max\.message\.bytes/);
  await Promise.all(
    [{ KAFKA_BROKERS: '' }, { KAFKA_TOPIC: randomUUID() }].map((env) =>
      expect(site.start(ALL, { env })).rejects.toThrow(`this database is fed by the topic ${topic}`),
    ),
  );
});

it('keeps each workspace on its partition when more are added, also through the loss of the database', async () => {
  const { running, admin } = await startAll();
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const early = await admin.workspace('early');
  await withAdmin(brokers, async (kafka) => {
    await kafka.createPartitions({ topicPartitions: [{ topic, count: 5 }] });
  });
  await eventually(
    () => site.query('select from stream_positions'),
    (rows) => rows.length === 5,
  );
  const apis = [early, ...(await Promise.all(names.map((name) => admin.workspace(name))))];
  for (const api of apis) await api.publish({ summary: 'Sealed' });
  for (const api of apis.slice(0, 4)) await api.get('/v1/log/checkpoint');
  for (const name of ['one', 'two', 'one'])
    await Promise.all(apis.map((api) => api.apply({ id: 'refund', action: { name } })));
  await running.end('SIGKILL');

  const state = (query) =>
    query('select name, partition, size, peaks from workspaces join stream_pins on workspace = name order by name');
  const before = await state(site.query);
  expect(before.filter(({ name }) => ['default', 'early'].includes(name))).toMatchObject(
    Array(2).fill({ partition: 0 }),
  );
  expect(new Set(before.map(({ partition }) => partition)).size).toBeGreaterThan(2);

  site.env.DATABASE_URL = await newDatabase(process.env.DATABASE_URL);
  expect(await operate(site.env, 'restore', '--data', site.data)).toMatchObject({ code: 0 });
  expect(await state(site.query)).toEqual(before);
});
