import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { newDatabase } from './stack/tenancy';
import { Api } from './testing/api';
import { openInstallation, operate } from './testing/installation';
import { serve } from './testing/process';
import { whenReady } from './testing/server';

const CONTROL = { id: 'refund', action: { name: 'refund_order' } };
let site, embedded;

beforeEach(async () => {
  site = await openInstallation(process.env, { READBACK_SECRET: undefined, READBACK_ADMIN_KEY: undefined });
  embedded = await serve(['--data', site.data]);
});
afterEach(async () => {
  await embedded?.end();
  await site.close();
});

const secretOf = async (name) => (await readFile(join(site.data, name), 'utf8')).trim();
const move = (env = site.env) => operate(env, 'move', '--data', site.data);
const refused = (text) => ({ code: 2, output: expect.stringContaining(text) });

it('takes an embedded install to Kafka, S3 and an outside PostgreSQL, with nothing lost', async () => {
  const shop = await new Api(embedded.url, await secretOf('admin.key')).workspace('Shop');
  await shop.apply(CONTROL);
  const [{ id }] = await shop.publish(
    { run: 'r', summary: 'Refunded \0 "the" parcel\\\t\ud800 é', control: 'refund', entity: 'o1' },
    { type: 'action', run: 'r', call_id: 'c', name: 'refund_order' },
  );
  const { sha256 } = await shop.ok('PUT', '/v1/artifacts?name=policy', { days: 30 });
  const look = async (api) => ({
    entries: await api.all('/v1/events'),
    found: await api.all('/v1/claims', { q: 'parcel' }),
    artifact: (await api.request('GET', `/v1/artifacts/${sha256}`)).text,
    receipt: await api.get(`/v1/events/${id}/receipt`),
  });
  const before = await look(shop);
  expect(before).toMatchObject({ found: [{ id, level: 'observed' }], artifact: '{"days":30}' });

  expect(await move()).toMatchObject({ code: 2 });
  await embedded.end();
  expect(await move()).toMatchObject({
    code: 0,
    output: expect.stringMatching(/objects[^]*rows[^]*now fed by the topic/),
  });
  expect(await move()).toMatchObject({ code: 0, output: expect.stringMatching(/0 objects[^]*moved before/) });
  const elsewhere = { ...site.env, DATABASE_URL: await newDatabase(process.env.DATABASE_URL) };
  expect(await move(elsewhere)).toMatchObject(refused('already moved'));
  await expect(serve(['--data', site.data])).rejects.toThrow('database was moved');

  site.env.READBACK_SECRET = await secretOf('secret');
  await rm(site.data, { recursive: true });
  const processes = await Promise.all(['api', 'projector,verifier'].map((roles) => site.start(roles)));
  await Promise.all(processes.map(whenReady));
  const moved = new Api(processes[0].url, shop.key);
  expect(await look(moved)).toEqual(before);
  expect(await moved.publish({ type: 'result', run: 'r', call_id: 'c', ok: true })).toMatchObject([
    { seq: before.entries.length },
  ]);
  expect(await moved.get(`/v1/claims/${id}`)).toMatchObject({ level: 'confirmed', status: 'supported' });
  expect(await operate(site.env, 'audit', '--data', site.data)).toMatchObject({ code: 0 });
  expect(await move()).toMatchObject(refused('a server is using the database'));
});

it('gives an embedded install Kafka alone, but only by the recorded step', async () => {
  const key = await secretOf('admin.key');
  const [{ seq }] = await new Api(embedded.url, key).publish({ summary: 'Before' });
  await embedded.end();
  const { KAFKA_BROKERS, KAFKA_TOPIC, KAFKA_PARTITIONS } = site.env;
  const env = { KAFKA_BROKERS, KAFKA_TOPIC, KAFKA_PARTITIONS };
  await expect(serve(['--data', site.data], env)).rejects.toThrow('run "readback move"');
  expect(await move(env)).toMatchObject({ code: 0 });

  embedded = await serve(['--data', site.data], env);
  await whenReady(embedded);
  const admin = new Api(embedded.url, key);
  expect(await admin.publish({ summary: 'After' })).toMatchObject([{ seq: seq + 1 }]);
  expect(await (await admin.workspace('new')).publish({ summary: 'After' })).toMatchObject([{ seq: 2 }]);
});
