import { inMs, latency, type Scenario } from './scenario';

const TRIES = 9;

/** The console's overview counts every claim of its period, so it should cost no more than the claims do. */
export const overview: Scenario = async ({ loaded, events }) => {
  const read = async () => (await loaded.get('/v1/overview')) as { counts: Record<string, number> };
  const claims = Object.values((await read()).counts).reduce((sum, count) => sum + count);
  if (claims < events / 4) throw new Error(`the overview counted only ${claims} claims`);
  return [
    { work: `The overview of ${claims.toLocaleString('en')} claims`, measured: inMs(await latency(read, TRIES)) },
  ];
};
