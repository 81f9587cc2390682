import { share } from './words';

it('never rounds a few to none, or most to all', () => {
  const parts = [0, 1, 12_340, 99_999, 100_000];
  expect(parts.map((part) => share(part, 100_000))).toEqual(['0%', '<0.1%', '12.3%', '>99.9%', '100%']);
  expect(share(0, 0)).toBe('–');
});
