import { Needle } from './finder';
import { searchEvent } from './search-event';

const RESULT = {
  type: 'result',
  run: 'conv-7',
  call_id: 'call_abc',
  ok: true,
  provider_id: 're_9',
  output: {
    note: 'Said "no"\ntwice',
    page: '<p>R&amp;D</p>',
    refunded: false,
    order: { total: 120, id: 'o-1' },
    tags: ['big', 'red'],
  },
};
const search = (event, quote) => searchEvent(event, quote, new Needle(quote));

test.each([
  'Said "no" twice',
  'R&D',
  '120',
  're_9',
  'refunded: false',
  '"refunded": false,',
  '{"total": 120, "id": "o-1"}',
  '["big", "red"]',
  '"order": {"id": "o-1", "total": 120',
])('%j is what the event says', async (quote) => expect(await search(RESULT, quote)).toBe('found'));

test.each([
  'result',
  'call_id',
  'call_abc',
  'conv-7',
  'output',
  'true',
  'big red',
  'refunded: true',
  '"refunded": true',
  '"type": "result"',
  '{}',
])('%j is not', async (quote) => expect(await search(RESULT, quote)).toBe('absent'));

test.each([
  ['refunded', "field's name"],
  ['12', 'longer number'],
  ['"order": {"total": 120, "id"', 'order of members'],
])('%j is neither', async (quote, cause) =>
  expect(await search(RESULT, quote)).toEqual({ doubt: expect.stringContaining(cause) }),
);

test('a verification does not vouch for what it was asked', async () => {
  const check = { capability: 'card', entity: 'c1', expect: { status: 'blocked' } };
  const read = {
    type: 'verification',
    check,
    state: { status: 'active' },
    reason: 'status is active, expected blocked',
  };
  expect([await search(read, 'active'), await search(read, 'blocked')]).toEqual(['found', 'absent']);
});

test('a verification vouches for its entity only if the system of record had a state for it', async () => {
  const read = { type: 'verification', check: { capability: 'card', entity: 'Refunds are instant' } };
  expect(await search(read, 'Refunds are instant')).toBe('absent');
  expect(await search({ ...read, state: { status: 'active' } }, 'Refunds are instant')).toBe('found');
});
