import { parseItem } from '@readback/contracts';
import { cloudEventItems, structuredCloudEventItems } from './cloud-events';

const ENVELOPE = {
  specversion: '1.0',
  id: 'é 1%',
  source: '/checkout',
  type: 'evidence',
  time: '2026-06-15T10:46:03Z',
};
const CLAIM = { summary: 'Paid.' };
const bytes = (value) => Buffer.from(JSON.stringify(value));
const structured = (event) =>
  cloudEventItems({ 'Content-Type': 'application/cloudevents+json; charset=utf-8' }, bytes(event));
const prefixed = (prefix, encode) =>
  Object.fromEntries(Object.entries(ENVELOPE).map(([key, value]) => [prefix + key, encode(value)]));

test('every mode of both bindings gives the same valid item', () => {
  const event = { ...ENVELOPE, data: CLAIM };
  const items = structured(event);
  expect(parseItem(structuredClone(items[0]))).toMatchObject({ ...CLAIM, event_ts: ENVELOPE.time });
  expect(structured({ ...ENVELOPE, data_base64: bytes(CLAIM).toString('base64') })).toEqual(items);
  expect(cloudEventItems({ 'content-type': 'application/cloudevents-batch+json' }, bytes([event]))).toEqual(items);
  expect(cloudEventItems({ ...prefixed('ce-', encodeURI), 'content-type': 'application/json' }, bytes(CLAIM))).toEqual(
    items,
  );
  expect(cloudEventItems(prefixed('ce_', Buffer.from), bytes(CLAIM))).toEqual(items);
  expect(structuredCloudEventItems(event)).toEqual(items);
});

test("a batch gives its agent, each item a key of its own, and way to an item's own values", () => {
  const own = { ...CLAIM, agent: 'other', event_ts: '2020-01-01T00:00:00Z', idempotency_key: 'mine' };
  const [one, two, three] = structured({ ...ENVELOPE, data: { agent: 'bot', items: [CLAIM, CLAIM, own] } });
  const [elsewhere] = structured({ ...ENVELOPE, source: '/other', data: CLAIM });
  expect([one.agent, three]).toEqual(['bot', own]);
  expect(new Set([one, two, elsewhere].map((item) => item.idempotency_key)).size).toBe(3);
});

test('an ordinary message is no CloudEvent', () => {
  expect(cloudEventItems({ 'content-type': 'application/json' }, bytes(CLAIM))).toBeUndefined();
  expect(structuredCloudEventItems([CLAIM])).toBeUndefined();
});

test.each([
  [{ specversion: '0.3', data: CLAIM }, 'specversion'],
  [{ id: null, data: CLAIM }, 'id: required'],
  [{}, 'has no data'],
  [{ datacontenttype: 'application/xml', data: '<a/>' }, 'must be JSON'],
  [{ data: CLAIM, data_base64: 'e30=' }, 'both'],
  [{ data_base64: 'Iv8i' }, 'not JSON in UTF-8'],
  [{ data: { items: [], run: 'r' } }, 'data.run: unknown field'],
])('%j is refused', (change, cause) => expect(() => structured({ ...ENVELOPE, ...change })).toThrow(cause));
