import { setFlagsFromString } from 'node:v8';

const FRUGAL_BYTES = 330 * 2 ** 20;
const CHECK_MS = 100;

/**
 * On a machine with memory to spare, V8 lets its heap grow to four times what is in use before it collects. This has it
 * collect sooner, and much sooner once the process is large, which costs a quarter more CPU. Gives a function that ends it.
 */
export function keepHeapSmall(): () => void {
  let current: number;
  const adjust = () => {
    const percent = process.memoryUsage.rss() > FRUGAL_BYTES ? 25 : 125;
    if (percent !== current) setFlagsFromString(`--heap-growing-percent=${(current = percent)}`);
  };
  const timer = setInterval(adjust, CHECK_MS).unref();
  return () => clearInterval(timer);
}
