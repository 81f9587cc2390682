import { setTimeout } from 'node:timers/promises';

/** Reads until the value passes. Fails with the last value if it never does. */
export async function eventually<T>(
  read: () => T | Promise<T>,
  passes: (value: T) => unknown,
  timeoutMs = 45_000,
): Promise<T> {
  for (const deadline = Date.now() + timeoutMs; ; await setTimeout(25)) {
    const value = await read();
    if (passes(value)) return value;
    if (Date.now() > deadline)
      throw new Error(`it never came to pass; the last value was ${JSON.stringify(value, null, 2)}`);
  }
}
