import { judgeState } from './judge-state';

const items = [
  { sku: 'a', qty: 1, address: 'secret' },
  { sku: 'b', qty: 2, address: 'secret' },
  { sku: 'c', qty: 3, address: 'secret' },
];
const order = { items, byId: { a: items[0], b: items[1] }, card: 'secret' };

it.each([
  ['state.items[1].qty == 2', { items: [null, { qty: 2 }] }],
  ['state.items.exists(item, item.sku == "b")', { items: [{ sku: 'a' }, { sku: 'b' }, { sku: 'c' }] }],
  ['size(state.items) == 3 && state.items[0].sku == "a"', { items: [{ sku: 'a' }, null, null] }],
  ['state.items[size(state.items) - 1].qty == 3', { items: [{ qty: 1 }, { qty: 2 }, { qty: 3 }] }],
  ['state.byId[entity].qty == 2', { byId: { a: { qty: 1 }, b: { qty: 2 } } }],
  ['has(state.card) && state.card.size() == 6', { card: 'secret' }],
  ['has(state.byId)', { byId: { a: null, b: null } }],
  ['state.items[0] != state.items[1]', { items: items.slice(0, 2) }],
])('records only what %s looks at', (assert, state) => {
  const check = { capability: 'orders', entity: 'b', assert, variables: { entity: 'b' } };
  expect(judgeState(check, { state: order })).toEqual({ outcome: 'match', state });
  expect(judgeState(check, { state }).outcome).toBe('match');
});

it('reads into a state that is a list', () => {
  expect(judgeState({ assert: 'state[0].qty == 1' }, { state: items }).state).toEqual([{ qty: 1 }]);
});
