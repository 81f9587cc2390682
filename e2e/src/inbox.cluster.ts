import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { eventually } from './testing/eventually';
import { deleteBefore, kcat, metric, produce, withAdmin } from './testing/kafka';
import { startServer } from './testing/server';
import { startSystem } from './testing/system-of-record';

const brokers = process.env.KAFKA_BROKERS;
const [topic, late] = [`checkout.${randomUUID()}`, `late.${randomUUID()}`];
let server, bank;

beforeAll(async () => {
  bank = await startSystem();
  server = await startServer({
    config: {
      capabilities: { card_status: { method: 'api', url: `${bank.url}/cards/{entity}` } },
      inboxes: [
        { topic, publisher: 'checkout', role: 'observer' },
        { topic: late, publisher: 'bot', role: 'agent', workspace: 'late' },
      ],
    },
  });
});
afterAll(async () => {
  await server?.stop();
  bank.stop();
});

const send = (input, ...args) => kcat(brokers, ['-P', '-t', topic, ...args], input);
const linesOf = (...values) => values.map((value) => JSON.stringify(value)).join('\n');
const eventsOf = (query, count, api = server.admin) =>
  eventually(
    () => api.all('/v1/events', { ...query, limit: 1000 }),
    (entries) => entries.length >= count,
  );
const summariesOf = async (run, count) => (await eventsOf({ run }, count)).map(({ event }) => event.summary);
const end = async (name = topic) =>
  Number((await withAdmin(brokers, (admin) => admin.fetchTopicOffsets(name)))[0].high);
const refusalsFrom = async (offset) =>
  (await server.admin.all('/v1/events', { type: 'refusal' }))
    .map(({ event }) => event)
    .filter(({ record }) => Number(record.offset) >= offset);

/** Resolves once all that is in the topic now has reached the ledger. */
async function settled() {
  const run = randomUUID();
  await send(linesOf({ run, summary: 'The end' }));
  await eventsOf({ run }, 1);
}

it('verifies a claim that kcat published', async () => {
  await server.admin.apply({
    id: 'card-block',
    verification: { after: [{ capability: 'card_status', expect: { status: 'blocked' } }] },
  });
  bank.states.set('card_7', { status: 'blocked' });
  await send(linesOf({ run: 'kcat', summary: 'Your card is blocked.', control: 'card-block', entity: 'card_7' }));
  const [{ id, publisher, authority }] = await eventsOf({ run: 'kcat', type: 'claim' }, 1);
  expect([publisher, authority]).toEqual(['checkout', 'observed']);
  expect(await server.admin.claimWhen(id, ({ settled }) => settled)).toMatchObject({
    level: 'verified',
    status: 'supported',
  });
});

it.each(['gzip', 'snappy', 'lz4', 'zstd'])('reads records compressed with %s, in order', async (codec) => {
  const summaries = Array.from({ length: 300 }, (_, n) => `${n} ${'é words that repeat '.repeat(20)}`);
  await send(linesOf(...summaries.map((summary) => ({ run: codec, summary }))), '-X', `compression.codec=${codec}`);
  expect(await summariesOf(codec, 300)).toEqual(summaries);
});

it('takes a batch, a list, and structured and binary CloudEvents', async () => {
  const item = (summary) => ({ run: 'shapes', summary });
  const envelope = { specversion: '1.0', source: '/checkout', type: 'evidence', time: '2026-06-15T10:00:00Z' };
  await send(
    linesOf({ agent: 'bot', items: [item('batch')] }, [item('list')], {
      ...envelope,
      id: '1',
      data: item('structured'),
    }),
  );
  const headers = Object.entries({ ...envelope, id: '2' }).flatMap(([name, value]) => ['-H', `ce_${name}=${value}`]);
  await send(linesOf(item('binary')), ...headers);
  expect((await eventsOf({ run: 'shapes' }, 4)).map(({ event }) => event)).toMatchObject([
    { summary: 'batch', agent: 'bot' },
    { summary: 'list' },
    { summary: 'structured', event_ts: envelope.time },
    { summary: 'binary', event_ts: envelope.time },
  ]);
});

it('records each bad record or item as a refusal with its place, and goes on', async () => {
  const first = await end();
  const values = [
    '{"summary": ',
    Buffer.from([0x7b, 0xff, 0x7d]),
    null,
    JSON.stringify([{ run: 'mixed', summary: 'Good' }, { sumary: 'Misspelled' }]),
    JSON.stringify({ type: 'verification', outcome: 'match' }),
    `{"summary": "Deep", "metadata": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`,
    JSON.stringify({ specversion: '0.3' }),
  ];
  await produce(brokers, { topic, messages: values.map((value) => ({ value })) });
  await settled();
  const at = (step) => ({ record: { topic, partition: 0, offset: String(first + step) } });
  expect(await refusalsFrom(first)).toMatchObject([
    { ...at(0), code: 'invalid_json', refused: '{"summary": ', by: { publisher: 'checkout', role: 'observer' } },
    { ...at(1), code: 'invalid_json', refused: { base64: 'e/99' } },
    { ...at(2), rule: { text: 'the record has no value' } },
    { ...at(3), code: 'invalid_event', rule: { text: expect.stringMatching(/^items\[1\]: .*sumary/) } },
    { ...at(4), code: 'forbidden', refused: { type: 'verification' } },
    { ...at(5), code: 'invalid_event' },
    { ...at(6), rule: { text: expect.stringContaining('specversion') } },
  ]);
  expect(await summariesOf('mixed', 1)).toEqual(['Good']);
  expect(metric(await server.metrics(), 'readback_stream_skipped_records_total{reason="unreadable"')).toBe(3);
});

it('adds nothing when the whole topic is delivered again', async () => {
  const [before, high] = [(await server.admin.get('/v1/events')).as_of_seq, await end()];
  const groupId = `${server.env.KAFKA_TOPIC}.inbox.${topic}`;
  await server.restart('SIGINT', () =>
    withAdmin(brokers, async (admin) => {
      expect((await admin.fetchOffsets({ groupId, topics: [topic] }))[0].partitions[0].offset).toBe(String(high));
      await admin.setOffsets({ groupId, topic, partitions: [{ partition: 0, offset: '0' }] });
    }),
  );
  await settled();
  expect(metric(await server.metrics(), 'readback_items_total{outcome="queued"')).toBeGreaterThan(1200);
  expect((await server.admin.get('/v1/events')).as_of_seq).toBe(before + 1);
});

it('refuses the records of a batch that inflates past the limit, and reads those around it', async () => {
  const first = await end();
  const padded = (summary, mib) => ({ value: linesOf({ run: 'inflated', summary }) + ' '.repeat(mib * 2 ** 20) });
  const batch = (...messages) => ({ topic, compression: kafkajs.CompressionTypes.GZIP, messages });
  await server.restart('SIGINT', async () => {
    // One fetch holds all of these, and together they inflate to more than it may.
    await produce(brokers, ...['a', 'b', 'c', 'd'].map((summary) => batch(padded(summary, 12))));
    await produce(brokers, batch(padded('lost', 17), padded('lost too', 17)), batch(padded('e', 0)));
    const file = join(server.data, 'large.json');
    await writeFile(file, padded('lost as well', 33).value);
    for (const codec of ['lz4', 'zstd'])
      await send('', '-X', `compression.codec=${codec}`, '-X', 'message.max.bytes=99999999', file);
  });
  await settled();
  expect(await summariesOf('inflated', 5)).toEqual(['a', 'b', 'c', 'd', 'e']);
  expect((await refusalsFrom(first)).map(({ code, record }) => [code, record.offset - first])).toEqual(
    [4, 5, 7, 8].map((step) => ['too_large', step]),
  );
});

it('records a gap that retention made', async () => {
  const first = await end();
  await server.restart('SIGINT', async () => {
    await send(linesOf(...['gone', 'gone too', 'kept'].map((summary) => ({ run: 'gap', summary }))));
    await deleteBefore(brokers, topic, 0, first + 2);
  });
  expect(await summariesOf('gap', 1)).toEqual(['kept']);
  expect(await refusalsFrom(first)).toMatchObject([
    { rule: { text: `offsets ${first} to ${first + 1} were deleted from the topic before they were read` } },
  ]);
});

it('leaves records in their topic until their workspace exists', async () => {
  await kcat(brokers, ['-P', '-t', late], linesOf({ summary: 'Early' }));
  await eventually(server.output, (text) => text.includes('there is no workspace late yet'));
  const [entry] = await eventsOf({ type: 'claim' }, 1, await server.admin.workspace('late'));
  expect(entry).toMatchObject({ publisher: 'bot', authority: 'reported', event: { summary: 'Early' } });
});
