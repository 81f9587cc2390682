import fc from 'fast-check';
import { bucketsOver } from './buckets';

it('covers any span with 24 to 60 aligned buckets', () => {
  const time = fc.integer({ min: Date.parse('0000-01-01T00:00:00Z'), max: Date.parse('9999-12-31T23:59:59Z') });
  const span = fc.nat(48).chain((bits) => fc.integer({ min: 0, max: 2 ** bits }));
  fc.assert(
    fc.property(time, span, (first, length) => {
      const { start, step, count } = bucketsOver(first, first + length);
      expect(start).toBeLessThanOrEqual(first);
      expect(Math.floor((first + length - start) / step)).toBe(count - 1);
      expect(Math.abs(start % step)).toBe(0);
      expect(count).toBeGreaterThanOrEqual(24);
      expect(count).toBeLessThanOrEqual(60);
    }),
    { seed: 8 },
  );
});

it('splits a day into half hours', () => {
  const start = Date.parse('2026-06-15T00:00:00Z');
  expect(bucketsOver(start, start + 86_399_000)).toEqual({ start, step: 1_800_000, count: 48 });
});
