import type { Overview } from '@readback/contracts';
import { type ItemInput, Readback } from '@readback/sdk';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { Api } from '../src/testing/api';
import { runCommand } from '../src/testing/command';
import { type Conversation, conversations, SAYING } from './conversations';
import { generate } from './events';
import { checkGraded, lastSeq } from './load';
import { type Bench, perSecond, type Row, type Scenario, timed } from './scenario';

/** Three turns, an action, its result and the run's end. */
const TRANSCRIPT_EVENTS = 6;
/** What a program records before it waits, well within the SDK's queue. */
const BURST_EVENTS = 20_000;

/** Seconds that a command takes over a file of these lines, its start included. */
async function timedCommand({ url, key }: Api, command: string, lines: string[]): Promise<number> {
  const folder = await mkdtemp(join(tmpdir(), 'readback-bench-'));
  try {
    const file = join(folder, 'input.jsonl');
    await writeFile(file, lines.join('\n'));
    return await timed(async () => {
      const { code, stderr } = await runCommand({ url, key: key! }, command, file);
      if (code !== 0) throw new Error(`${command} exited with ${code}: ${stderr}`);
    });
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function timedRecording({ url, key }: Api, events: string[]): Promise<number> {
  const items = events.map((text) => JSON.parse(text) as ItemInput);
  const client = new Readback({ url, key: key! });
  return timed(async () => {
    for (let at = 0; at < items.length; at += BURST_EVENTS) {
      for (const item of items.slice(at, at + BURST_EVENTS)) void client.record(item);
      await client.flush();
    }
  });
}

async function publishing(bench: Bench, work: string, send: (api: Api, events: string[]) => Promise<number>) {
  const admin = await bench.workspace();
  const before = await lastSeq(admin);
  const rate = bench.events / (await send(admin, generate(bench.events)));
  await checkGraded(admin, before, bench.events);
  return { work, measured: perSecond(rate), ratio: rate / bench.floor, of: 'the floor', target: { atLeast: 0.5 } };
}

const transcriptOf = ({ id, asked, input, output, said }: Conversation) =>
  JSON.stringify({
    id,
    messages: [
      { role: 'user', content: asked },
      {
        role: 'assistant',
        tool_calls: [{ id: 'c', type: 'function', function: { name: 'block_card', arguments: input } }],
      },
      { role: 'tool', tool_call_id: 'c', content: output },
      { role: 'assistant', content: said },
    ],
  });

async function importing(bench: Bench): Promise<Row> {
  const admin = await bench.workspace();
  await admin.apply(SAYING);
  const count = Math.ceil(bench.events / TRANSCRIPT_EVENTS);
  const before = await lastSeq(admin);
  const seconds = await timedCommand(admin, 'import', conversations(count).map(transcriptOf));
  await checkGraded(admin, before, count * TRANSCRIPT_EVENTS, count);
  const rate = (count * TRANSCRIPT_EVENTS) / seconds;
  return {
    work: 'readback import',
    measured: perSecond(rate),
    ratio: rate / bench.httpRate,
    of: 'HTTP',
    target: { atLeast: 0.6 },
  };
}

/** The command and the SDK, their own work included. */
export const clients: Scenario = async (bench) => [
  await publishing(bench, 'readback publish', (api, events) => timedCommand(api, 'publish', events)),
  await publishing(bench, "The SDK's batcher", timedRecording),
  await importing(bench),
];

/** tau-bench's airline conversations under the example's controls, as often over as a quarter of a load takes. */
export const transcripts: Scenario = async (bench) => {
  const [work, folder] = ['readback import, real transcripts', process.env.READBACK_TEST_DATA];
  if (!folder) return [{ work, measured: 'not run: READBACK_TEST_DATA is not set' }];
  const file = join(folder, 'transcripts/tau-bench/gpt-4o-airline.json');
  const runs = JSON.parse(await readFile(file, 'utf8')) as { task_id: number }[];
  const copy = (n: number) => runs.map((run) => JSON.stringify({ ...run, task_id: `${run.task_id}.${n}` }));
  const admin = await bench.workspace();
  await admin.ok(
    'POST',
    '/v1/definitions',
    parse(await readFile('examples/airline/controls.yaml', 'utf8'), { merge: true }),
  );

  // The first copy warms the compiler up, and shows what each of the others must leave.
  const empty = await lastSeq(admin);
  await timedCommand(admin, 'import', copy(0));
  const { as_of_seq: before, counts } = (await admin.get('/v1/overview')) as Overview;
  const copies = Math.ceil(bench.events / 4 / (before - empty));
  const events = copies * (before - empty);
  const lines = Array.from({ length: copies }, (_, n) => copy(n + 1)).flat();
  const rate = events / (await timedCommand(admin, 'import', lines));
  await checkGraded(admin, before, events, copies * counts.supported);
  return [{ work, measured: perSecond(rate), ratio: rate / bench.httpRate, of: 'HTTP', target: { atLeast: 0.6 } }];
};
