import type { Accepted, Claim, Page } from '@readback/contracts';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Pool } from 'undici';
import { eventually } from '../src/testing/eventually';
import { startServer } from '../src/testing/server';
import { checkGraded, lastSeq, publishAll } from './load';
import { cpuOf, shares } from './processes';
import { inMs, latency, medianOfThree, perSecond, type Scenario, timed } from './scenario';

const CONNECTIONS = 16;
const DRAIN_MS = 300_000;

async function bareRate(origin: string, count: number): Promise<number> {
  const pool = new Pool(origin, { connections: CONNECTIONS });
  let next = 0;
  const client = async () => {
    while (next < count) await (await pool.request({ method: 'GET', path: `/${next++}` })).body.json();
  };
  const seconds = await timed(() => Promise.all(Array.from({ length: CONNECTIONS }, client)));
  await pool.close();
  return count / seconds;
}

/** On a thread of its own, so that it costs the bare client no more than it costs the verifier. */
async function startSystem() {
  const held = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(
    `const { parentPort, workerData: held } = require('node:worker_threads');
     const server = require('node:http').createServer((_, response) => {
       Atomics.wait(held, 0, 1);
       response.end('{"status":"blocked"}');
     }).listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port));`,
    { eval: true, workerData: held },
  );
  const [port] = (await once(worker, 'message')) as [number];
  return {
    origin: `http://127.0.0.1:${port}`,
    /** Answers nothing until some work is done. */
    async silentDuring(work: () => Promise<unknown>) {
      Atomics.store(held, 0, 1);
      await work().finally(() => Atomics.store(held, 0, 0) + Atomics.notify(held, 0));
    },
    stop: () => worker.terminate(),
  };
}

const claimOn = (entity: string) => ({ summary: 'The card is blocked.', control: 'blocked', entity });

/** Due checks that are leased, read from a local service which answers at once, recorded and graded. */
export const readBacks: Scenario = async (bench) => {
  const system = await startSystem();
  const card = { method: 'api', url: `${system.origin}/{entity}`, concurrency: CONNECTIONS, timeout: '1m' };
  const server = await startServer({ config: { capabilities: { card } } });
  try {
    const { admin } = server;
    await admin.apply({
      id: 'blocked',
      verification: { after: [{ capability: 'card', expect: { status: 'blocked' } }] },
    });

    const count = Math.ceil(bench.events / 4);
    const open = () => admin.get('/v1/claims', { status: 'uncertain', limit: 1 }) as Promise<Page<Claim>>;
    let cpu!: Map<string, number>;
    const rate = await medianOfThree(async () => {
      const before = await lastSeq(admin);
      const claims = Array.from({ length: count }, (_, n) => JSON.stringify(claimOn(`card_${before + n}`)));
      await system.silentDuring(() => publishAll(admin, claims));
      const seconds = await timed(
        async () => (cpu = await cpuOf(bench, () => eventually(open, ({ items }) => items.length === 0, DRAIN_MS))),
      );
      await checkGraded(admin, before, 2 * count, count);
      return count / seconds;
    });
    const bare = await medianOfThree(() => bareRate(system.origin, count));

    const lone = await latency((n) => admin.publish({ summary: `Note ${n}` }));
    const settled = await latency(async (n) => {
      const [{ id }] = (await admin.publish(claimOn(`late_${n}`))) as [Accepted];
      if (((await admin.get(`/v1/claims/${id}`, { wait: '10s' })) as Claim).level !== 'verified')
        throw new Error('a claim was not verified');
    });
    return [
      {
        work: 'Read-backs',
        measured: `${perSecond(rate, 'reads')} (bare: ${perSecond(bare, 'reads')})`,
        ratio: rate / bare,
        of: 'a bare client',
        target: { atLeast: 0.25 },
      },
      { work: 'CPU a read-back', measured: shares(cpu, count) },
      {
        work: 'Publish to verified',
        measured: `${inMs(settled)} (publish: ${inMs(lone)})`,
        ratio: settled / lone,
        of: 'one publish',
        target: { atMost: 5 },
      },
    ];
  } finally {
    await server.stop();
    await system.stop();
  }
};
