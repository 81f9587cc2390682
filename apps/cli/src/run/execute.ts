import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { warn } from '../output/terminal';
import type { Tap } from './tap';

export interface Exit {
  /** As a shell gives it: 128 plus a signal's number, 127 for no such program, 126 for one that cannot be run. */
  exit_code: number;
  signal?: string;
}

/** How long a process that the command left running may hold its output open. */
const LINGER_MS = 2_000;

/** A terminal sends its own interrupts to the command, which must not get them twice. */
const SIGNALS = { SIGTERM: 'ours', SIGHUP: 'ours', SIGINT: 'terminal', SIGQUIT: 'terminal' } as const;

function notStarted(program: string, { code }: NodeJS.ErrnoException): Exit {
  warn(`readback: ${program}: ${code === 'ENOENT' ? 'command not found' : `cannot be run (${code})`}`);
  return { exit_code: code === 'ENOENT' ? 127 : 126 };
}

/** Runs a command to its end, with our stdin and with its stdout and stderr through the taps. */
export async function execute([program, ...args]: string[], taps: [Tap, Tap]): Promise<Exit> {
  // The code under test must not hold, or print, the key that vouches for it.
  const { READBACK_KEY, READBACK_ADMIN_KEY, ...env } = process.env;
  let child: ChildProcess;
  try {
    child = spawn(program!, args, { env, stdio: ['inherit', ...taps.map(({ fifo }) => fifo?.writer ?? 'pipe')] });
  } catch (error) {
    return notStarted(program!, error as NodeJS.ErrnoException);
  } finally {
    for (const { fifo } of taps) if (fifo) closeSync(fifo.writer);
  }
  const passed = Promise.all(taps.map((tap) => tap.start(tap.fifo?.reader ?? child[tap.name]!)));

  const inTerminal = [0, 1, 2].some(isatty);
  const relay = (signal: keyof typeof SIGNALS) =>
    void ((SIGNALS[signal] === 'ours' || !inTerminal) && child.kill(signal));
  for (const signal of Object.keys(SIGNALS)) process.on(signal, relay);
  const exit = await (once(child, 'exit') as Promise<[number, NodeJS.Signals | null]>).then(
    ([code, signal]): Exit => (signal ? { exit_code: 128 + constants.signals[signal], signal } : { exit_code: code }),
    (error: NodeJS.ErrnoException) => notStarted(program!, error),
  );
  for (const signal of Object.keys(SIGNALS)) process.off(signal, relay);

  for (const tap of taps) tap.drain();
  // After the timer, one more turn of the event loop reads whatever is in the pipes.
  await Promise.race([passed, setTimeout(LINGER_MS, undefined, { ref: false }).then(() => setImmediate())]);
  for (const tap of taps) tap.close();
  return exit;
}
