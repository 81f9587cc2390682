import { readFileSync } from 'node:fs';
import { Readback } from '@readback/sdk';
import { parse } from 'yaml';
import { lossyProxy } from './testing/lossy-proxy';
import { startServer } from './testing/server';

let server, admin, observer;

beforeAll(async () => {
  server = await startServer();
  admin = new Readback({ url: server.url, key: server.key });
  await admin.apply(parse(readFileSync('examples/sdk/controls.yaml', 'utf8')));
  observer = { url: server.url, key: (await admin.keys.create({ name: 'harness', role: 'observer' })).key };
});
afterAll(() => server?.stop());

async function collect(iterator) {
  const items = [];
  for await (const item of iterator) items.push(item);
  return items;
}

test('answers that are lost after delivery cause retries of the same bytes, and one entry', async () => {
  const proxy = await lossyProxy(server.url, 2);
  const recorded = await new Readback({ ...observer, url: proxy.url })
    .claim({ run: 'lossy', summary: 'Said once.' })
    .finally(proxy.close);

  expect(proxy.bodies).toEqual(Array(3).fill(proxy.bodies[0]));
  expect(recorded.duplicate).toBe(true);
  expect((await admin.events.list({ run: 'lossy' })).items).toMatchObject([{ id: recorded.id, seq: recorded.seq }]);
});

test("the caller's key makes a later call a duplicate, or a conflict if the content differs", async () => {
  const client = new Readback({ ...observer, onError() {} });
  const first = await client.record({ summary: 'Keyed.', idempotency_key: 'k1' });
  expect(await client.record({ summary: 'Keyed.', idempotency_key: 'k1' })).toMatchObject({
    id: first.id,
    duplicate: true,
  });
  await expect(client.record({ summary: 'Other.', idempotency_key: 'k1' })).rejects.toMatchObject({
    code: 'idempotency_conflict',
    retryable: false,
  });
});

test('settled() waits for a call that is still running, and a bigint binds by its digits', async () => {
  const run = new Readback(observer).run('slow');
  const order = 12345678901234567891n;
  let finish;
  run.observe('refund_order', () => new Promise((resolve) => (finish = resolve)))({ order_id: order });
  const claim = await run.claim({ summary: 'Refunded.', control: 'refund', entity: order });

  expect(await claim.settled({ timeoutMs: 0 })).toMatchObject({ status: 'uncertain', settled: false });
  const settled = claim.settled();
  finish({ refunded: true });
  expect(await settled).toMatchObject({ status: 'supported', level: 'confirmed', entity: '12345678901234567891' });
  await run.end();
  expect(await admin.runs.get('slow')).toMatchObject({ ended: true, counts: { supported: 1 } });
});

test('an iterator gives every recorded item once, in order', async () => {
  const client = new Readback(observer);
  const run = client.run('long');
  const turns = Array.from({ length: 2_500 }, (_, turn) => turn);
  for (const turn of turns) run.turn({ turn, role: 'user', text: 'Hello' });
  await client.flush();
  expect((await collect(client.events.all({ run: 'long' }))).map(({ event }) => event.turn)).toEqual(turns);
});

test('an output past the event limit is kept whole as an artifact, and its claim is graded by the rest', async () => {
  await admin.apply({ controls: [{ id: 'export', action: { name: 'export', result: { expect: { done: true } } } }] });
  const run = new Readback(observer).run('large');
  const output = run.observe('export', () => ({ done: true, rows: 'é'.repeat(2 ** 20) }))();
  expect(await run.claim({ summary: 'Exported.', control: 'export' }).settled()).toMatchObject({ status: 'supported' });
  await run.end();

  const [{ event }] = (await admin.events.list({ run: 'large', type: 'result' })).items;
  expect(event.output).toEqual({ done: true });
  expect(await (await admin.artifacts.get(event.cites[0].artifact)).json()).toEqual(output);
});
