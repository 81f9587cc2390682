import { Readback } from './readback';
import { acceptAll, problem, stubServer } from './testing/stub-server';

test('items keep their order across requests, each with its own key and a later time', async () => {
  const server = await stubServer();
  const client = new Readback(server.options);
  const summaries = Array.from({ length: 4_500 }, (_, at) => `claim ${at}`);
  for (const summary of summaries) client.record({ summary });
  await client.flush();

  const items = server.items();
  const times = items.map((item) => item.event_ts);
  expect(server.requests).toHaveLength(3);
  expect(items.map((item) => item.summary)).toEqual(summaries);
  expect(new Set(items.map((item) => item.idempotency_key)).size).toBe(summaries.length);
  expect([...new Set(times)].sort()).toEqual(times);
});

test("the caller's time and key are kept, and later changes to the item are not sent", async () => {
  const server = await stubServer();
  const item = { summary: 'a', event_ts: '2026-06-15T10:46:03Z', idempotency_key: 'mine', params: { n: 1 } };
  const recorded = new Readback(server.options).record(item);
  item.params.n = 2;
  await recorded;
  expect(server.items()).toEqual([{ ...item, params: { n: 1 } }]);
});

test('values that JSON.stringify refuses or empties are kept', async () => {
  const server = await stubServer();
  const error = Object.assign(new Error('no'), { toJSON: () => ({ authorization: 'secret' }) });
  const params = { big: 2n ** 64n, small: -5n, nan: NaN, map: new Map([['a', 1]]), set: new Set([1]), error };
  await new Readback(server.options).record({ summary: 'a', params });
  expect(server.items()[0].params).toEqual({
    big: '18446744073709551616',
    small: -5,
    nan: 'NaN',
    map: { a: 1 },
    set: [1],
    error: { name: 'Error', message: 'no' },
  });
});

test('a partly accepted batch is not sent again, and its rejection reaches the caller, onError and flush', async () => {
  const rejected = [{ index: 0, code: 'unavailable', message: 'not now', retryable: true }];
  const server = await stubServer(() => ({ json: { accepted: [{ index: 1, id: 'b', seq: 7 }], rejected } }));
  const reported = [];
  const client = new Readback({ ...server.options, onError: (error, json) => reported.push([error.code, json]) });
  const [first, second] = [client.record({ summary: 'a' }), client.record({ summary: 'b' })];

  await expect(first).rejects.toMatchObject({ code: 'unavailable', retryable: true });
  expect(await second).toEqual({ id: 'b', seq: 7 });
  await expect(client.flush()).rejects.toThrow('an item was not recorded: not now');
  await client.flush();
  expect(reported).toEqual([['unavailable', JSON.stringify(server.items()[0])]]);
  expect(server.requests).toHaveLength(1);
});

test('an answer that leaves an item out fails that item', async () => {
  const server = await stubServer(() => ({ json: { ok: true } }));
  const client = new Readback({ ...server.options, onError() {} });
  await expect(client.record({ summary: 'a' })).rejects.toMatchObject({ code: 'bad_answer' });
});

test('a full queue refuses new items, and takes them again once it has drained', async () => {
  const server = await stubServer();
  const client = new Readback({ ...server.options, queueBytes: 1_500, onError() {} });
  const record = (letter) => client.record({ summary: letter.repeat(1_000) });
  record('a');
  await expect(record('b')).rejects.toMatchObject({ code: 'overloaded', retryable: true });
  await expect(client.flush()).rejects.toMatchObject({ code: 'overloaded' });
  await record('c');
  expect(server.items().map((item) => item.summary[0])).toEqual(['a', 'c']);
});

test('a large value that cannot be uploaded fails only its own item, and frees its room', async () => {
  const server = await stubServer((request) =>
    request.method === 'PUT' ? problem(403, 'forbidden', false) : acceptAll(request),
  );
  const client = new Readback({ ...server.options, queueBytes: 3 * 2 ** 20, onError() {} });
  for (const summary of ['one', 'two']) {
    const large = client.record({ type: 'result', run: 'r', call_id: 'c', output: 'x'.repeat(2 * 2 ** 20) });
    await client.record({ summary });
    await expect(large).rejects.toMatchObject({ code: 'forbidden' });
  }
  expect(server.items().map((item) => item.summary)).toEqual(['one', 'two']);
});

describe('a claim that was only queued', () => {
  const queuedThen = (entry) =>
    stubServer(({ url }, index) => {
      if (index === 0) return { status: 202, json: { accepted: [{ index: 0, id: 'queued' }], rejected: [] } };
      if (index === 1) return { status: 404, json: { code: 'not_found', detail: 'not yet', retryable: false } };
      return { json: url.startsWith('/v1/events/') ? entry : { id: url.split(/[/?]/)[3], settled: index > 3 } };
    });

  test('settles as the claim that it duplicates', async () => {
    const server = await queuedThen({ id: 'first', event: { type: 'claim' } });
    expect(await new Readback(server.options).claim({ summary: 'a' }).settled()).toEqual({
      id: 'first',
      settled: true,
    });
  });

  test('throws its refusal', async () => {
    const server = await queuedThen({ event: { type: 'refusal', code: 'unknown_claim', rule: { text: 'none' } } });
    const settled = new Readback(server.options).claim({ summary: 'a' }).settled();
    await expect(settled).rejects.toMatchObject({ code: 'unknown_claim' });
  });
});

test('a claim that does not settle in time is returned as it stands', async () => {
  const server = await stubServer((request, index) =>
    index === 0 ? acceptAll(request) : { json: { settled: false } },
  );
  const claim = await new Readback(server.options).claim({ summary: 'a' });
  expect(await claim.settled({ timeoutMs: 0 })).toEqual({ settled: false });
});
