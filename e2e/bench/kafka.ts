import { startStack } from '../src/stack/stack';
import { eventually } from '../src/testing/eventually';
import { kcat } from '../src/testing/kafka';
import { startServer } from '../src/testing/server';
import { cpuRow, memoryRow } from './costs';
import { CONTROL, generate, singles, WARM_UP_EVENTS } from './events';
import { checkGraded, gradedRate, lastSeq } from './load';
import { type Bench, inMs, latency, perSecond, type Row, type Scenario, timed } from './scenario';

const INBOX = 'bench.evidence';
const DRAIN_MS = 600_000;

async function measure(bench: Bench, stack: Record<string, string>): Promise<Row[]> {
  const { events, httpRate, singleRate } = bench;
  const inboxes = [{ topic: INBOX, publisher: 'bench', role: 'observer' }];
  const server = await startServer({ stack, config: { inboxes } });
  const row = (work: string, rate: number, embedded: number): Row => ({
    work,
    measured: perSecond(rate),
    ratio: rate / embedded,
    of: 'embedded HTTP',
    target: { atLeast: 0.7 },
  });
  try {
    const fresh = () => bench.workspace(server);
    // Warms up the compilers of the processes and of the broker.
    await gradedRate(await fresh(), generate(WARM_UP_EVENTS));
    const batched = await gradedRate(await fresh(), generate(events));
    const single = await gradedRate(await fresh(), generate(singles(events)), 1, 64);

    const { admin } = server;
    await admin.apply(CONTROL);
    const [before, lines] = [await lastSeq(admin), generate(events).join('\n')];
    const seconds = await timed(async () => {
      await kcat(stack.KAFKA_BROKERS!, ['-P', '-t', INBOX], lines);
      await eventually(
        () => lastSeq(admin),
        (seq) => seq >= before + events,
        DRAIN_MS,
      );
    });
    await checkGraded(admin, before, events);

    const idle = await fresh();
    return [
      row('HTTP, 1,000 a request', batched, httpRate),
      row('HTTP, 1 a request', single, singleRate),
      row('Inbox, 1 a record', events / seconds, httpRate),
      { work: 'One publish, median', measured: inMs(await latency((n) => idle.publish({ summary: `${n}` }))) },
      await cpuRow(bench, idle, generate(events), 1000, 4),
      await cpuRow(bench, idle, generate(singles(events)), 1, 64),
      memoryRow(server),
    ].map((row) => ({ ...row, work: `Kafka: ${row.work}` }));
  } finally {
    await server.stop();
  }
}

/** Ingest through one broker, with the three roles as processes, until every claim is graded. */
export const kafka: Scenario = async (bench) => {
  const stack = await startStack();
  return measure(bench, stack.env).finally(() => stack.stop());
};
