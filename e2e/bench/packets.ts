import type { Packet } from '@readback/contracts';
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import type pg from 'pg';
import { parse } from 'yaml';
import { startServer } from '../src/testing/server';
import { startSource } from '../src/testing/source';
import { generate } from './events';
import { checkGraded, gradedRate, lastSeq, publishAll } from './load';
import { inMs, latency, perSecond, type Row, type Scenario, timed } from './scenario';

const TRIES = 5;
/** What wants a core: the four packets that run at once, and the server and its database while they ingest. */
const [PACKET_PROCESSES, INGEST_PROCESSES] = [4, 2];

const example = (file: string) => readFile(`examples/checkout/${file}`, 'utf8');

/** The queries behind the example's packet, as one would write them by hand. Gives the sessions in the window. */
async function bareSql(shop: pg.Client, start: Date, end: Date, cutoff: Date): Promise<number> {
  const eightDays = (columns: string, table: string, time: string, groups = '') =>
    Array.from({ length: 8 }, (_, day) => {
      const back = (edge: string) => `${edge}::timestamptz - interval '${24 * day} hours'`;
      return `select ${day} as day, count(*)::integer as rows, ${columns} from ${table}
        where ${time} >= ${back('$1')} and ${time} < ${back('$2')} and ingested_at <= $3 ${groups}`;
    }).join(' union all ');
  const run = (text: string) => shop.query<{ day: number; rows: number }>(text, [start, end, cutoff]);

  await shop.query('begin isolation level repeatable read read only; set local jit = off');
  const { rows } = await run(
    eightDays(
      'device, region, count(*) filter (where converted)',
      'sessions',
      'started_at',
      'group by grouping sets ((), device, region)',
    ),
  );
  await run(eightDays('avg(total)', 'orders', 'placed_at'));
  await run(eightDays('avg(page_load_ms)', 'sessions', 'started_at'));
  await shop.query('select region, max(sent_at) from heartbeats where ingested_at <= $1 group by region', [cutoff]);
  await run(`select id, region, device, page_load_ms from sessions where not converted and device = 'mobile'
    and started_at >= $1 and started_at < $2 and ingested_at <= $3 order by started_at desc limit 3`);
  await shop.query('rollback');
  return Math.max(...rows.filter(({ day }) => day === 0).map((row) => row.rows));
}

/** Packets over the checkout example's shop, and over a workspace's own claims. */
export const packets: Scenario = async (bench) => {
  const source = await startSource(await example('shop.sql'));
  const server = await startServer({ config: { sources: { shop: { url: source.readerUrl } } } });
  try {
    const { owner: shop } = source;
    await server.admin.ok('POST', '/v1/definitions', parse(await example('definitions.yaml')));
    const end = (await shop.query<{ window_end: Date }>('table incident')).rows[0]!.window_end;
    const before = (minutes: number) => new Date(end.getTime() - minutes * 60_000);
    const measure = async (minutes: number) => {
      const parameters = { window_start: before(minutes), window_end: end };
      const body = { template: 'conversion-change', parameters, data_cutoff: end };
      return ((await server.admin.ok('POST', '/v1/packets', body)) as Packet).coverage;
    };

    const against = async (minutes: number): Promise<Row> => {
      const bare = () => bareSql(shop, before(minutes), end, end);
      const { population, baseline_population } = await measure(minutes);
      if (population !== (await bare())) throw new Error('the packet and the bare SQL count different rows');
      // In turn, and the best of each, so that other work on the machine weighs on neither.
      let [ofPacket, ofBare] = [Infinity, Infinity];
      for (let attempt = 0; attempt < TRIES; attempt++) {
        ofPacket = Math.min(ofPacket, await timed(() => measure(minutes)));
        ofBare = Math.min(ofBare, await timed(bare));
      }
      const work = `A packet over ${(population + baseline_population).toLocaleString('en')} rows`;
      return {
        work,
        measured: inMs(1000 * ofPacket),
        ratio: ofPacket / ofBare,
        of: 'its bare SQL',
        target: { atMost: 1.2 },
      };
    };
    const rows = [await against(30), await against(5)];

    const events = generate(bench.events);
    await gradedRate(await bench.workspace(server), events);
    const alone = await gradedRate(await bench.workspace(server), events);
    const busy = await bench.workspace(server);
    const seq = await lastSeq(busy);
    let ingesting = true;
    const measuring = Array.from({ length: 50 }, async () => {
      while (ingesting) await measure(5);
    });
    const ingest = publishAll(busy, events).finally(() => (ingesting = false));
    const [beside] = await Promise.all([ingest, ...measuring]);
    await checkGraded(busy, seq, events.length);
    const share = (processes: number) => Math.min(1, availableParallelism() / processes);
    const fair = share(PACKET_PROCESSES + INGEST_PROCESSES) / share(INGEST_PROCESSES);

    const parameters = { window_start: '2000-01-01T00:00:00Z', window_end: '2100-01-01T00:00:00Z' };
    const outcomes = await latency(async () => {
      const packet = (await busy.ok('POST', '/v1/packets', { template: 'claim-outcomes', parameters })) as Packet;
      if (packet.coverage.population !== events.length / 4) throw new Error('claim-outcomes missed claims');
    }, TRIES);
    return [
      ...rows,
      {
        work: 'Ingest beside fifty packets',
        measured: perSecond(beside),
        ratio: beside / alone,
        of: 'ingest alone',
        target: { atLeast: Number(fair.toFixed(2)) },
      },
      { work: `claim-outcomes over ${(events.length / 4).toLocaleString('en')} claims`, measured: inMs(outcomes) },
    ];
  } finally {
    await server.stop();
    await source.stop();
  }
};
