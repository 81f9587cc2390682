import { randomBytes } from 'node:crypto';
import { type Readback, type Rebuild, type Replay, type ReplayRequest, RequestError } from '@readback/sdk';
import { readDefinitions } from '../apply/definitions-file';
import { faultsAtLines } from '../apply/faults-at-lines';
import { connect } from '../connect';
import { EXIT } from '../exit';
import { openInput } from '../input/open-input';
import type { JsonOption } from '../options';
import { type Progress, progressBar } from '../output/progress';
import { printTable } from '../output/table';
import { counted, print, printJson, warn } from '../output/terminal';
import { printDifferences } from './differences';

export interface ReplayOptions extends JsonOption {
  asOf?: string;
  asOfSeq?: string;
  name?: string;
  controls?: string;
  detach?: boolean;
}

const freshName = () => `replay-${new Date().toISOString().slice(0, 10)}-${randomBytes(3).toString('hex')}`;

/** Draws a job's progress until it ends. */
async function watched<T extends Rebuild>(
  label: string,
  wait: (onProgress: (job: T) => void) => Promise<T>,
): Promise<T> {
  let bar: Progress | undefined;
  try {
    return await wait(({ progress: { done, total } }) => {
      (bar ??= progressBar(label, 1)).update(total === 0 ? 1 : done / total, `${done} of ${total} entries`);
    });
  } finally {
    bar?.stop();
  }
}

async function startWithControls({ replays }: Readback, request: ReplayRequest, path: string): Promise<Replay> {
  const input = await openInput(path);
  const file = await readDefinitions(input);
  const { controls } = file.content as ReplayRequest;
  if (!Array.isArray(controls) || controls.length === 0)
    throw new Error(`${input.name}: expected "controls:" and a list of controls`);
  return replays.start({ ...request, controls }).catch((cause: unknown) => {
    const isInFile = cause instanceof RequestError && cause.faults.every(({ path }) => path[0] === 'controls');
    if (isInFile) faultsAtLines(input.name, file, 'no replay was started')(cause);
    throw cause;
  });
}

export async function startReplay({
  asOf,
  asOfSeq,
  name = freshName(),
  controls,
  detach,
  json,
}: ReplayOptions): Promise<void> {
  const client = connect();
  const request = { name, as_of: asOf, as_of_seq: asOfSeq };
  const started = await (controls === undefined
    ? client.replays.start(request)
    : startWithControls(client, request, controls));
  if (!detach) return showReplay(name, { json }, client);
  if (json) printJson(started);
  else print(`Started ${name}. Follow it with: readback replay show '${name}'`);
}

export async function showReplay(name: string, { json }: JsonOption, { replays } = connect()): Promise<void> {
  const replay = await watched<Replay>(name, (onProgress) => replays.finished(name, onProgress));
  // Under the recorded controls, a difference means that the live view is wrong.
  if (replay.difference_count! > 0 && replay.controls.length === 0) process.exitCode = EXIT.negative;
  await printDifferences(replay, replays.differences(name), json);
}

export async function listReplays({ json }: JsonOption): Promise<void> {
  const page = await connect().replays.list();
  if (json) return printJson(page);
  if (page.items.length === 0) return warn('No replays.');
  printTable(
    ['name', 'status', 'as of seq', 'folded', 'differences', 'controls', 'started'],
    page.items.map(({ name, status, as_of_seq, progress, difference_count, controls, started_at }) => [
      ...[name, status, as_of_seq, progress.done, difference_count],
      ...[controls.join() || undefined, started_at],
    ]),
  );
}

export async function dropReplay(name: string, { json }: JsonOption): Promise<void> {
  const dropped = await connect().replays.drop(name);
  if (json) printJson(dropped);
  else print(`Dropped ${name}.`);
}

export async function rebuild({ json }: JsonOption): Promise<void> {
  const { replays } = connect();
  const rebuilt = await watched<Rebuild>('rebuild', (onProgress) => replays.rebuild(onProgress));
  if (json) printJson(rebuilt);
  else print(`Rebuilt the live view from ${counted(rebuilt.progress.done, 'event')}, and swapped it in.`);
}
