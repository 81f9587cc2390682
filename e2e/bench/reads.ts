import type { Claim, Page } from '@readback/contracts';
import { generate } from './events';
import { accept, checkGraded, lastSeq, publishes } from './load';
import { inMs, latency, quantileOf, type Scenario, timed } from './scenario';

const IDLE_TRIES = 300;

/** One claim is read again and again, for as long as another workspace takes a load. */
export const reads: Scenario = async (bench) => {
  const { loaded, events } = bench;
  const [claim] = ((await loaded.get('/v1/claims', { limit: 1 })) as Page<Claim>).items;
  const read = () => loaded.get(`/v1/claims/${claim!.id}`);
  const idle = await latency(read, IDLE_TRIES, 0.99);

  const other = await bench.workspace();
  const [before, times] = [await lastSeq(other), new Array<number>()];
  let ingesting = true;
  const reading = async () => {
    while (ingesting) times.push(1000 * (await timed(read)));
  };
  await Promise.all([
    accept(other, publishes(other, generate(events), 1000), 4).finally(() => (ingesting = false)),
    reading(),
  ]);
  await checkGraded(other, before, events);
  const busy = quantileOf(times, 0.99);
  return [
    {
      work: 'One claim during ingest, p99',
      measured: `${inMs(busy)} (idle: ${inMs(idle)})`,
      ratio: busy / idle,
      of: 'idle',
      target: { atMost: 10 },
    },
  ];
};
