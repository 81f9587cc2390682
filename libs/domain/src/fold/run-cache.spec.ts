import { setTimeout } from 'node:timers/promises';
import { RunCache } from './run-cache';

describe('the cache of runs', () => {
  it('keeps a run that is larger than itself, beside others', () => {
    const cache = new RunCache(1_000);
    cache.keep('large', { bytes: 5_000 });
    cache.keep('small', { bytes: 100 });
    expect([...cache.keys()]).toEqual(['small', 'large']);
  });

  it('lets go of such a run once it is idle, and of no other', async () => {
    const cache = new RunCache(1_000, 1);
    const growing = { bytes: 100 };
    cache.keep('small', { bytes: 100 });
    cache.keep('large', growing);
    cache.keep('large', Object.assign(growing, { bytes: 5_000 }));
    while (cache.size > 1) await setTimeout(5);
    cache.keep('next', { bytes: 100 });
    await setTimeout(5);
    expect([[...cache.keys()], cache.calculatedSize]).toEqual([['next', 'small'], 200]);
  });
});
