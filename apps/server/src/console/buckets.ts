import { durationMs } from '@readback/contracts';

const [FEWEST, MOST] = [24, 60];
const STEPS = ['1m', '5m', '15m', '30m', '1h', '3h', '6h', '12h', '1d', '2d', '7d', '14d', '28d'].map(durationMs);

export interface Buckets {
  /** Of the first bucket: a multiple of `step`. */
  start: number;
  step: number;
  count: number;
}

/** Equal buckets of a round length that cover a span. A short span is padded before its start. */
export function bucketsOver(first: number, last: number): Buckets {
  const countOf = (step: number) => Math.floor(last / step) - Math.floor(first / step) + 1;
  let step = STEPS.find((candidate) => countOf(candidate) <= MOST) ?? STEPS.at(-1)!;
  while (countOf(step) > MOST) step *= 2;
  const count = Math.max(FEWEST, countOf(step));
  return { start: (Math.floor(last / step) - count + 1) * step, step, count };
}
