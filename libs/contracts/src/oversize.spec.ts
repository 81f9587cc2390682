import { createHash } from 'node:crypto';
import { parseItem } from './items';
import { LIMITS } from './limits';
import { moveLargeValue } from './oversize';

const LARGE = 'é'.repeat(LIMITS.eventBytes / 2);
const call = { run: 'r', call_id: 'c' };
const textOf = ({ artifact }) => Buffer.from(artifact.bytes).toString();

test('an item that fits is left alone', () => {
  expect(moveLargeValue({ type: 'result', ...call, output: 'x'.repeat(1_000_000) })).toBeUndefined();
});

test('a large text moves whole, and is cited by its hash', () => {
  const moved = moveLargeValue({ type: 'result', ...call, ok: true, output: LARGE });
  const artifact = createHash('sha256').update(LARGE).digest('hex');
  expect(textOf(moved)).toBe(LARGE);
  expect(parseItem(moved.item)).toEqual({ type: 'result', ...call, ok: true, cites: [{ artifact, label: 'output' }] });
});

test('an object keeps the small members that a control would match', () => {
  const moved = moveLargeValue({ type: 'action', ...call, name: 'save', arguments: { body: LARGE, id: 7 } });
  expect(moved.item.arguments).toEqual({ id: 7 });
  expect(JSON.parse(textOf(moved))).toEqual({ body: LARGE, id: 7 });
});

test('half a surrogate pair survives', () => {
  const text = `${LARGE}\ud800`;
  expect(JSON.parse(textOf(moveLargeValue({ type: 'turn', run: 'r', turn: 1, role: 'user', text })))).toBe(text);
});
