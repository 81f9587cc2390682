import { startServer } from '../src/testing/server';
import { generate } from './events';
import { checkGraded, lastSeq, publishAll } from './load';
import { receipts } from './proofs';
import { asOfRow, firstPages } from './reads';
import { replay } from './replays';
import { inMs, perSecond, type Row, type Scenario, timed } from './scenario';

const LOADS = 10;
/** A server whose memory grew with its ledger would not get through with this heap. */
const HEAP_MB = 300;

/** One workspace with ten times the events of a load: ingest, reads, receipts and a replay, on a capped heap. */
export const scale: Scenario = async (bench) => {
  const server = await startServer({ env: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` } });
  try {
    const admin = await bench.workspace(server);
    const [before, events] = [await lastSeq(admin), LOADS * bench.events];
    const load = () => publishAll(admin, generate(bench.events));
    const rates = [await load()];
    const small = await firstPages(admin);
    while (rates.length < LOADS) rates.push(await load());
    await checkGraded(admin, before, events);
    const ingest = LOADS / rates.reduce((sum, rate) => sum + 1 / rate, 0);

    const { times } = await firstPages(admin);
    const [receipt] = await receipts({ ...bench, loaded: admin });
    const replayed = events / (await timed(() => replay(admin, 'whole')));
    const resident = Number(/^process_resident_memory_bytes (\d+)/m.exec(await server.metrics())?.[1]);
    const rows: Row[] = [
      {
        work: 'Ingest of the last tenth',
        measured: perSecond(rates.at(-1)!),
        ratio: rates.at(-1)! / rates[0]!,
        of: 'the first',
        target: { atLeast: 0.7 },
      },
      ...times.map(({ work, now }, at) => ({
        work,
        measured: inMs(now),
        ratio: now / small.times[at]!.now,
        of: 'a tenth',
        target: { atMost: 2 },
      })),
      ...times.map(asOfRow),
      receipt!,
      {
        work: 'Replay and comparison',
        measured: perSecond(replayed),
        ratio: replayed / ingest,
        of: 'ingest',
        target: { atLeast: 1.5 },
      },
      { work: `Memory at the end, heap capped at ${HEAP_MB} MB`, measured: `${Math.round(resident / 1e6)} MB` },
    ];
    return rows.map((row) => ({ ...row, work: `Ten loads: ${row.work}` }));
  } finally {
    await server.stop();
  }
};
