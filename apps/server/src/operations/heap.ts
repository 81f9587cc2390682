import { setFlagsFromString } from 'node:v8';

/** By how much the heap may grow between collections while the process is below each size. */
const GROWTH = [
  { belowMb: 330, percent: 125 },
  { belowMb: 430, percent: 25 },
  { belowMb: Infinity, percent: 8 },
];
const CHECK_MS = 100;

/**
 * On a machine with memory to spare, V8 lets its heap grow to four times what is in use before it collects. This has it
 * collect sooner, and much sooner once the process is large, which costs CPU. Gives a function that ends it.
 */
export function keepHeapSmall(): () => void {
  let current: number;
  const adjust = () => {
    const megabytes = process.memoryUsage.rss() / 2 ** 20;
    const { percent } = GROWTH.find(({ belowMb }) => megabytes < belowMb)!;
    if (percent !== current) setFlagsFromString(`--heap-growing-percent=${(current = percent)}`);
  };
  const timer = setInterval(adjust, CHECK_MS).unref();
  return () => clearInterval(timer);
}
