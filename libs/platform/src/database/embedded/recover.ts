import { execFile } from 'node:child_process';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { ignoring } from '../../system-error';
import type { ClusterPaths } from './cluster';
import { isHeld } from './lock';
import { MARK } from './server';

const ORPHAN_WAIT_MS = 120_000;
const POLL_MS = 20;

const commandOf = async (pid: number): Promise<string> =>
  process.platform === 'linux'
    ? readFile(`/proc/${pid}/cmdline`, 'utf8')
    : (await promisify(execFile)('ps', ['-ww', '-o', 'command=', '-p', String(pid)])).stdout;

/** Asks for a clean shutdown, if the recorded id still belongs to a server that Readback started. */
async function interruptOrphan(pidFile: string): Promise<void> {
  const pid = Number.parseInt(await readFile(pidFile, 'utf8'));
  if ((await commandOf(pid)).includes(MARK)) process.kill(pid, 'SIGINT');
}

/** Clears what a killed Readback left behind. The caller holds the data folder's lock, so no live one is using it. */
export async function recover({ folder, pidFile, presence }: ClusterPaths): Promise<void> {
  const deadline = Date.now() + ORPHAN_WAIT_MS;
  while (isHeld(presence)) {
    if (Date.now() > deadline) {
      throw new Error(`PostgreSQL processes of an earlier run are still using ${folder}. End them and start again.`);
    }
    // The file or the process may be gone at any step; an orphaned initdb has neither, and ends by itself.
    await interruptOrphan(pidFile).catch(() => undefined);
    await sleep(POLL_MS);
  }

  // PostgreSQL would refuse to start if the recorded id now belongs to another process. The file of a server that
  // somebody started by hand is left for PostgreSQL to judge.
  const lastCommand = await readFile(join(folder, 'postmaster.opts'), 'utf8').catch(ignoring('ENOENT'));
  if (lastCommand?.includes(MARK) ?? true) await rm(pidFile, { force: true });
}
