import { startServer } from '../src/testing/server';
import { memoryRow } from './costs';
import { generate, WARM_UP_EVENTS } from './events';
import { firstPages, publishCommon, publishRare } from './first-pages';
import { checkGraded, gradedRate, lastSeq, publishLoads } from './load';
import { receipts } from './proofs';
import { replay } from './replays';
import { type Bench, inMs, perSecond, type Row, type Scenario, timed } from './scenario';

/** Ordinary events for each claim of `publishCommon`. */
const EVENTS_PER_COMMON = 50;

/** One workspace at `tenth` events and at ten times as many: ingest, first pages, receipts, a replay and memory. */
async function grow(bench: Bench, tenth: number): Promise<Row[]> {
  const server = await startServer();
  try {
    await gradedRate(await bench.workspace(server), generate(WARM_UP_EVENTS));
    const admin = await bench.workspace(server);
    await publishRare(admin);
    const [before, events, common] = [await lastSeq(admin), 10 * tenth, Math.ceil(tenth / EVENTS_PER_COMMON)];
    const load = () => publishCommon(admin, common).then(() => publishLoads(admin, tenth));
    // Sealing that is still under way would weigh on one size more than on the other.
    const pages = () => admin.get('/v1/log/checkpoint').then(() => firstPages(admin));
    const rates = [await load()];
    // The first round warms the compiler up.
    const small = await pages().then(pages);
    while (rates.length < 10) rates.push(await load());
    const catchUp = await timed(() => admin.get('/v1/overview'));
    await checkGraded(admin, before, events + 10 * common, events / 4);
    const ingest = 10 / rates.reduce((sum, rate) => sum + 1 / rate, 0);

    const large = await pages();
    const [receipt] = await receipts({ ...bench, loaded: admin });
    const replayed = events / (await timed(() => replay(admin, 'whole')));
    const rows: Row[] = [
      {
        work: 'Ingest of the last tenth',
        measured: perSecond(rates.at(-1)!),
        ratio: rates.at(-1)! / rates[0]!,
        of: 'the first',
        target: { atLeast: 0.7 },
      },
      ...large.flatMap(({ work, now, then }, at) => [
        { work, measured: inMs(now), ratio: now / small[at]!.now, of: 'a tenth', target: { atMost: 2 } },
        {
          work: `${work}, as of the middle`,
          measured: inMs(then),
          ratio: then / now,
          of: 'now',
          target: { atMost: 2 },
        },
      ]),
      { work: 'Overview, the first after nine tenths', measured: inMs(1000 * catchUp) },
      receipt!,
      {
        work: 'Replay and comparison',
        measured: perSecond(replayed),
        ratio: replayed / ingest,
        of: 'ingest',
        target: { atLeast: 1.5 },
      },
      memoryRow(server),
    ];
    return rows.map((row) => ({ ...row, work: `At ${events.toLocaleString('en')}: ${row.work}` }));
  } finally {
    await server.stop();
  }
}

export const scale: Scenario = (bench) => grow(bench, bench.events);
export const fiveMillion: Scenario = (bench) => grow(bench, 500_000);
