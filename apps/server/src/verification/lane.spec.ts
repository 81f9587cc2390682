import { Lane } from './lane';

const { jest } = import.meta;

/** Drains a backlog on a simulated clock, and gives the size of each lease. */
async function drain(backlog, leaseMs, readMs) {
  jest.useFakeTimers();
  const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const [sizes, count] = [[], { left: backlog, read: 0 }];
  const lane = new Lane({
    concurrency: 16,
    async lease(wanted) {
      await after(leaseMs);
      sizes.push(Math.min(wanted, count.left));
      count.left -= sizes.at(-1);
      return Array.from({ length: sizes.at(-1) });
    },
    giveBack: async (leases) => void (count.left += leases.length),
    async read() {
      await after(readMs * (1 + (count.read++ % 3)));
      return async () => undefined;
    },
  });
  lane.wake();
  await jest.runAllTimersAsync();
  jest.useRealTimers();
  expect(count).toEqual({ left: 0, read: backlog });
  return sizes;
}

test('a system that answers faster than a lease is read in large leases', async () => {
  expect((await drain(2_000, 5, 1)).length).toBeLessThan(20);
});

test('a slow system is leased hardly more than can start at once', async () => {
  expect(Math.max(...(await drain(200, 5, 3_000)))).toBeLessThanOrEqual(17);
});
