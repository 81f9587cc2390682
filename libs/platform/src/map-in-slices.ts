import { setImmediate } from 'node:timers/promises';

const SLICE_ITEMS = 32;

/**
 * `map` that gives the event loop a turn after every few items. The batch that is being written then never waits long
 * for it, and it fills that batch's waits for PostgreSQL.
 */
export async function mapInSlices<T, R>(items: readonly T[], map: (item: T, at: number) => R): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) {
    if (results.length % SLICE_ITEMS === SLICE_ITEMS - 1) await setImmediate();
    results.push(map(item, results.length));
  }
  return results;
}
