import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { name, validate } from '@readback/contracts';
import { z } from 'zod';
import { warn } from '../output/terminal';
import { execute } from './execute';
import { gitState } from './git-state';
import { outcomeOf } from './outcome';
import { type Attachment, Receipt } from './receipt';
import { watchReports } from './reports';
import { Tap } from './tap';

export interface RunOptions {
  run?: string;
  agent?: string;
  junit?: string[];
}

const names = z.object({
  '--run': name.optional(),
  '--agent': name.optional(),
  command: z.string().min(1, 'must not be empty'),
});

/** As it would be typed in a shell, so that two different commands never read the same. */
const commandLine = (argv: string[]) =>
  argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');

function copyOf({ name: label, copy, size, fault }: Tap): Attachment[] {
  if (size > 0 && fault) warn(`readback: ${label} was not stored: ${fault}`);
  return size > 0 && !fault ? [{ path: copy!, label, media_type: 'text/plain' }] : [];
}

export async function runAndRecord(argv: string[], options: RunOptions): Promise<void> {
  const { run = `run-${randomUUID()}`, agent, junit } = options;
  validate(names, { '--run': run, '--agent': agent, command: argv[0] });
  const [git, freshReports, folder] = await Promise.all([
    gitState(),
    junit && watchReports(junit),
    mkdtemp(join(tmpdir(), 'readback-run-')).catch(() => undefined),
  ]);
  try {
    const taps: [Tap, Tap] = [new Tap('stdout', folder), new Tap('stderr', folder)];
    const call = {
      run,
      agent,
      call_id: `run-${randomUUID()}`,
      source_type: 'ci',
      event_ts: new Date().toISOString(),
    } as const;
    const receipt = new Receipt({
      ...call,
      type: 'action',
      name: 'run',
      arguments: { command: commandLine(argv), ...git },
    });
    const exit = await execute(argv, taps);
    const event_ts = new Date().toISOString();
    process.exitCode = exit.exit_code;

    const reports = await freshReports?.();
    for (const fault of reports?.faults ?? []) warn(`readback: ${fault}`);
    const files = (reports?.paths ?? []).map((path) => ({ path, label: path, media_type: 'application/xml' }));
    const isRecorded = await receipt.end({ ...outcomeOf(exit, reports), event_ts }, [
      ...taps.flatMap(copyOf),
      ...files,
    ]);
    if (isRecorded && options.run === undefined) warn(`readback: recorded in the run ${run}`);
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}
