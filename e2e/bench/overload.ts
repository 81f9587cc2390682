import type { Entry, Page } from '@readback/contracts';
import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Pool } from 'undici';
import { startStack } from '../src/stack/stack';
import type { Api } from '../src/testing/api';
import { eventually } from '../src/testing/eventually';
import { startServer, type TestServer } from '../src/testing/server';
import { generate } from './events';
import { gradedRate } from './load';
import { type Bench, inMs, latency, perSecond, quantileOf, type Row, type Scenario, timed } from './scenario';

/** The load that is offered, as a multiple of the capacity measured just before. */
const FACTOR = 5;
/** Each flood lasts for this many events of `--events` a second: 30 s by default, and 6 s with `--quick`. */
const EVENTS_PER_SECOND = 100_000 / 30;
const MEMORY_MB = 500;
const TICK_MS = 10;
/** Of one workspace. Past it the generator counts a request as not sent, so that it does not run out of sockets. */
const MAX_OPEN = 3_000;
const DRAIN_MS = 600_000;

interface Flood {
  name: string;
  workspaces: number;
  /** Events in one request. */
  size: number;
  /** Of one event. */
  bytes?: number;
}

/** They follow one another without a pause. */
const FLOODS: Flood[] = [
  { name: '1,000 a request', workspaces: 1, size: 1_000 },
  { name: '16 MiB a request', workspaces: 2, size: 10_000, bytes: 1_600 },
  { name: '16 workspaces', workspaces: 16, size: 200 },
  { name: '4 a request', workspaces: 1, size: 4 },
];

/** A workspace that is flooded, and the requests of it that were acknowledged. */
interface Target {
  api: Api;
  pool: Pool;
  open: number;
  acknowledged: string[];
}

/** Of the largest process. */
async function residentMb(server: TestServer): Promise<number> {
  const pids = server.processes().map(({ pid }) => pid);
  const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', pids.join()]);
  return Math.round(Math.max(...stdout.trim().split(/\s+/).map(Number)) / 1024);
}

/** Gives a function that makes a request's body, with its own mark in each name, quickly enough to keep the pace. */
function bodies({ size, bytes }: Flood): (mark: string) => Buffer {
  const text = `[${generate(size, { bytes }).join()}]`;
  const tag = /"idempotency_key":"(\w+)-/.exec(text)![1]!;
  const [template, places] = [Buffer.from(text), [...text.matchAll(new RegExp(tag, 'g'))].map(({ index }) => index)];
  return (mark) => {
    const [body, digits] = [Buffer.from(template), Buffer.from(mark)];
    for (const at of places) body.set(digits, at);
    return body;
  };
}

/** Gives the status. On Kafka every other request asks not to wait for the ledger. */
async function send(target: Target, mark: string, body: Buffer, eager: boolean): Promise<string> {
  const headers = { authorization: `Bearer ${target.api.key}`, ...(eager && { prefer: 'respond-async' }) };
  const answer = await target.pool.request({ method: 'POST', path: '/v1/evidence', headers, body }).catch(() => {});
  if (!answer) return 'no answer';
  const text = await answer.body.text();
  if (answer.statusCode < 300 && text.endsWith('"rejected":[]}')) target.acknowledged.push(mark);
  else if (![429, 503].includes(answer.statusCode) || !answer.headers['retry-after'])
    throw new Error(`a publish answered ${answer.statusCode}: ${text.slice(-300)}`);
  return String(answer.statusCode);
}

/** An open loop: requests leave on schedule, whatever became of those before. Gives how many had each outcome. */
async function offer(flood: Flood, targets: Target[], rate: number, seconds: number) {
  const [bodyOf, outcomes, answers] = [bodies(flood), new Map<string, number>(), new Array<Promise<unknown>>()];
  const count = (outcome: string) => outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
  const start = performance.now();
  for (let sent = 0, elapsed = 0; elapsed < seconds; elapsed = (performance.now() - start) / 1000) {
    for (; sent * flood.size <= elapsed * rate; sent++) {
      const [target, mark] = [targets[sent % targets.length]!, sent.toString(16).padStart(8, '0')];
      if (target.open >= MAX_OPEN) {
        count('not sent');
        continue;
      }
      target.open++;
      const answer = send(target, mark, bodyOf(mark), sent % 2 === 1).catch((error: unknown) => String(error));
      answers.push(answer.then(count).finally(() => target.open--));
    }
    await setTimeout(TICK_MS);
  }
  return { settled: Promise.all(answers).then(() => outcomes) };
}

/** Throws unless the ledger has each event of each acknowledged request, once. Gives their number. */
async function checkKept({ api, acknowledged }: Target, size: number): Promise<number> {
  const last = await eventually(
    () => api.request('POST', '/v1/evidence', { summary: 'the flood is over' }),
    ({ status }) => status === 200,
    DRAIN_MS,
  );
  const kept = new Map<string, number>();
  for (let after_seq = -1; after_seq < (last.body as { accepted: { seq: number }[] }).accepted[0]!.seq;) {
    const page = (await api.get('/v1/events', { after_seq, limit: 1000 })) as Page<Entry>;
    for (const mark of page.items.map(({ event }) => event.idempotency_key?.slice(0, 8) ?? ''))
      kept.set(mark, (kept.get(mark) ?? 0) + 1);
    after_seq = page.items.at(-1)!.seq;
  }
  const lost = acknowledged.find((mark) => kept.get(mark) !== size);
  if (lost) throw new Error(`a request of ${size} events was acknowledged, and the ledger has ${kept.get(lost) ?? 0}`);
  return acknowledged.length * size;
}

/** Repeats some work, with a pause between, until the function that it gives is called. That gives the results. */
function watch<T>(work: (attempt: number) => Promise<T>, pauseMs: number): () => Promise<T[]> {
  const results: T[] = [];
  let watching = true;
  const running = (async () => {
    for (; watching; await setTimeout(pauseMs)) results.push(await work(results.length));
  })();
  running.catch(() => {});
  return () => ((watching = false), running.then(() => results));
}

async function measure(bench: Bench, server: TestServer, label: string): Promise<Row[]> {
  const seconds = bench.events / EVENTS_PER_SECOND;
  const quiet = await bench.workspace(server);
  const visit = async () => {
    const [{ id }] = (await quiet.publish({ summary: crypto.randomUUID() })) as [{ id: string }];
    await eventually(
      () => quiet.request('GET', `/v1/claims/${id}`),
      ({ status }) => status !== 404,
    );
  };
  const plans = [];
  for (const flood of FLOODS) {
    const events = generate(Math.min(20_000, 1_000 * flood.size), flood);
    const capacity = await gradedRate(await bench.workspace(server), events, flood.size, flood.size > 1_000 ? 1 : 16);
    const targets: Target[] = [];
    while (targets.length < flood.workspaces)
      targets.push({ api: await bench.workspace(server), pool: new Pool(server.url), open: 0, acknowledged: [] });
    plans.push({ flood, capacity, targets });
  }
  const alone = await latency(visit);

  const runs = [];
  for (const plan of plans) {
    const [memory, visits] = [watch(() => residentMb(server), 250), watch(() => timed(visit), 100)];
    const { settled } = await offer(plan.flood, plan.targets, FACTOR * plan.capacity, seconds);
    runs.push({ ...plan, settled, memory: memory(), visits: visits() });
  }

  const rows: Row[] = [];
  for (const { flood, capacity, targets, ...run } of runs) {
    const [outcomes, memory, visits] = await Promise.all([run.settled, run.memory, run.visits]);
    const fault = [...outcomes.keys()].find((outcome) => outcome.includes('Error'));
    if (fault) throw new Error(`${flood.name}: ${fault}`);
    let kept = 0;
    for (const target of targets) kept += await checkKept(target, flood.size).finally(() => target.pool.close());
    const requests = [...outcomes.values()].reduce((sum, count) => sum + count);
    const shares = [...outcomes].sort().map(([status, count]) => `${status}: ${Math.round((100 * count) / requests)}%`);
    const peaks = [0, 1, 2].map((third) =>
      Math.max(...memory.filter((_, at) => Math.floor((3 * at) / memory.length) === third)),
    );
    const [median, slowest] = [0.5, 1].map((q) => 1000 * quantileOf(visits, q)) as [number, number];
    const work = `${label}, ${flood.name}`;
    rows.push(
      { work: `${work}: offered`, measured: `${perSecond(FACTOR * capacity)}; ${shares.join(', ')}` },
      { work: `${work}: acknowledged, and in the ledger`, measured: `${kept.toLocaleString('en')} events` },
      {
        work: `${work}: memory, by thirds`,
        measured: `${peaks.join(', ')} MB`,
        ratio: Math.max(...peaks) / MEMORY_MB,
        of: `${MEMORY_MB} MB`,
        target: { atMost: 1 },
      },
      {
        work: `${work}: a neighbour's write and read`,
        measured: `${inMs(median)}, at most ${inMs(slowest)}`,
        ratio: median / alone,
        of: 'idle',
      },
    );
  }
  return rows;
}

/** Four floods in a row, at five times capacity, on a server of its own. */
export const overload: Scenario = async (bench) => {
  const server = await startServer();
  return measure(bench, server, 'Overload').finally(() => server.stop());
};

/** The same through one broker, with one partition for all workspaces. */
export const kafkaOverload: Scenario = async (bench) => {
  const stack = await startStack();
  try {
    const server = await startServer({ stack: stack.env, env: { KAFKA_PARTITIONS: '1', READBACK_LEDGER_WAIT: '5s' } });
    return await measure(bench, server, 'Kafka overload').finally(() => server.stop());
  } finally {
    await stack.stop();
  }
};
