import { LIMITS } from '@readback/contracts';
import { publishAll } from './publisher';

/** Accepts each item but "bad", and fails the request of the given number. */
function ledger(failingRequest) {
  const requests = [];
  let isBusy = false;
  async function publishFrozen(frozen) {
    expect(isBusy).toBe(false);
    isBusy = true;
    await new Promise((resolve) => setTimeout(resolve, 2));
    isBusy = false;
    const items = frozen.map(({ text }) => JSON.parse(text));
    if (requests.push(items) === failingRequest) throw new Error('refused');
    const answers = items.map((item, index) => ({ index, seq: index, code: item === 'bad' && 'invalid_event' }));
    return { accepted: answers.filter(({ code }) => !code), rejected: answers.filter(({ code }) => code) };
  }
  return { requests, publishFrozen };
}

const sourcesOf = (items) => items.map((item, line) => ({ item, line }));
const numbers = (length) => Array.from({ length }, (_, at) => at);

test('many and large items go in order, in requests within the limits', async () => {
  const client = ledger();
  const items = [...numbers(12_000), ...Array(20).fill('é'.repeat(450_000))];
  expect(await publishAll(client, sourcesOf(items))).toMatchObject({ added: items.length, rejected: 0 });
  expect(client.requests.flat()).toEqual(items);
  for (const request of client.requests) {
    expect(request.length).toBeLessThanOrEqual(LIMITS.requestItems);
    expect(Buffer.byteLength(JSON.stringify(request))).toBeLessThan(LIMITS.requestBytes);
  }
});

test('an item that cannot be sent unchanged is rejected alone, like one that the server rejects', async () => {
  const rejected = {};
  const sources = sourcesOf([0, { n: Infinity }, 'x'.repeat(LIMITS.requestBytes), 'bad', 4]);
  const totals = await publishAll(ledger(), sources, { onRejected: ({ line }, { code }) => (rejected[line] = code) });
  expect(rejected).toEqual({ 1: 'invalid_event', 2: 'too_large', 3: 'invalid_event' });
  expect(totals).toEqual({ added: 2, duplicates: 0, queued: 0, rejected: 3 });
});

test('what came before a fault in the source is published', async () => {
  const client = ledger();
  function* broken() {
    yield { item: 1 };
    throw new Error('line 2');
  }
  await expect(publishAll(client, broken())).rejects.toThrow('line 2');
  expect(client.requests).toEqual([[1]]);
});

test('nothing is sent after a request has failed', async () => {
  const client = ledger(2);
  await expect(publishAll(client, sourcesOf(numbers(20_000)))).rejects.toThrow('refused');
  expect(client.requests).toHaveLength(2);
});

test('an item does not wait for a source that has gone quiet', async () => {
  const client = ledger();
  let onAccepted;
  const accepted = new Promise((resolve) => (onAccepted = resolve));
  async function* quiet() {
    yield { item: 1 };
    await accepted;
    yield { item: 2 };
  }
  await publishAll(client, quiet(), { onAccepted });
  expect(client.requests).toEqual([[1], [2]]);
});
