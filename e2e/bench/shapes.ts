import { startServer, type TestServer } from '../src/testing/server';
import { memoryRow } from './costs';
import { CONTROL, generate, type Shape, WARM_UP_EVENTS } from './events';
import { accept, checkGraded, gradedRate, lastSeq, publishes, publishLoads } from './load';
import { type Bench, perSecond, type Row, type Scenario } from './scenario';

const CONTROLS = 1_000;
const OUTPUT_BYTES = 10_000;
/** Each of the many workspaces gets one request of this many events. */
const WORKSPACE_EVENTS = 100;
const WORKSPACE_CLIENTS = 32;

const many = (count: number) => count.toLocaleString('en');

const row = ({ httpRate }: Bench, work: string, rate: number): Row => ({
  work,
  measured: perSecond(rate),
  ratio: rate / httpRate,
  of: 'HTTP',
  target: { atLeast: 0.5 },
});

async function measureShapes(bench: Bench, server: TestServer): Promise<Row[]> {
  const { events } = bench;
  const rateOf = async (shape: Shape, count = events) =>
    gradedRate(await bench.workspace(server), generate(count, shape));
  await rateOf({}, WARM_UP_EVENTS);

  const shared = await bench.workspace(server);
  const before = await lastSeq(shared);
  const oneEntity = await publishLoads(shared, 4 * events, { entity: 'card_1' });
  await checkGraded(shared, before, 4 * events);

  const controlled = await bench.workspace(server);
  await controlled.apply(...Array.from({ length: CONTROLS }, (_, n) => ({ ...CONTROL, id: `control-${n}` })));
  const underMany = await gradedRate(controlled, generate(events, { control: (n) => `control-${n % CONTROLS}` }));

  const large = await rateOf({ outputBytes: OUTPUT_BYTES }, 4 * Math.ceil(events / 20));
  return [
    row(bench, `One run of ${many(events)} events`, await rateOf({ run: 'long' })),
    row(bench, 'The same on one entity', await rateOf({ run: 'long', entity: 'card_1' })),
    row(bench, `One entity with ${many(events)} claims`, oneEntity),
    row(bench, `${many(CONTROLS)} controls`, underMany),
    { ...row(bench, 'Outputs of 10 KB, one in each run', large), target: undefined },
    { ...memoryRow(server), work: 'Memory, with both long runs' },
  ];
}

/** Inputs that a naive fold would be slow on. The long runs stay in memory for a while, so they get their own server. */
export const shapes: Scenario = async (bench) => {
  const server = await startServer();
  return measureShapes(bench, server).finally(() => server.stop());
};

/** One load spread over many workspaces, on a server of their own. */
export const workspaces: Scenario = async (bench) => {
  const server = await startServer();
  try {
    await gradedRate(await bench.workspace(server), generate(WARM_UP_EVENTS), WORKSPACE_EVENTS);
    const admins = [];
    while (admins.length < bench.events / WORKSPACE_EVENTS) {
      const admin = await bench.workspace(server);
      admins.push({ admin, before: await lastSeq(admin) });
    }
    const requests = admins.flatMap(({ admin }) => publishes(admin, generate(WORKSPACE_EVENTS), WORKSPACE_EVENTS));
    const seconds = await accept(server.admin, requests, WORKSPACE_CLIENTS);
    for (const { admin, before } of admins) await checkGraded(admin, before, WORKSPACE_EVENTS);
    const work = `${many(admins.length)} workspaces, ${WORKSPACE_EVENTS} a request`;
    return [row(bench, work, (admins.length * WORKSPACE_EVENTS) / seconds)];
  } finally {
    await server.stop();
  }
};
