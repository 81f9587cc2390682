import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bareEnv } from '../testing/process';
import type { Runner } from './service';

export const notInstalled = (program: string, cause: unknown) =>
  new Error(`Could not run ${program}. Put it on the PATH (infra/install-services.sh does on Debian).`, { cause });

/** Runs a program in `folder`, with its output in a file there. */
export function processRunner(folder: string, program: string, args: string[], env: NodeJS.ProcessEnv = {}): Runner {
  const logFile = join(folder, 'output.log');
  let child: ChildProcess | undefined;
  const killOnExit = () => child?.kill('SIGKILL');
  return {
    async begin() {
      const log = await open(logFile, 'a');
      const started = spawn(program, args, {
        cwd: folder,
        env: { ...bareEnv(), ...env },
        stdio: ['ignore', log.fd, log.fd],
      });
      started.once('spawn', () => {
        child = started;
        process.once('exit', killOnExit);
      });
      started.once('exit', () => {
        child = undefined;
        process.off('exit', killOnExit);
      });
      await once(started, 'spawn')
        .catch((cause: unknown) => Promise.reject(notInstalled(program, cause)))
        .finally(() => log.close());
    },
    async end(signal) {
      if (child?.kill(signal)) await once(child, 'exit');
    },
    isRunning: () => Promise.resolve(child !== undefined),
    pid: () => child?.pid,
    log: () => readFile(logFile, 'utf8'),
  };
}
