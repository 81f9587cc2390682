import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, existsSync, openSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ReadbackError } from '@readback/contracts';
import pRetry from 'p-retry';
import { hasCode } from '../../system-error';

// Node has no flock, but the kernel knows whether a named pipe is open for reading. Unlike a process id or a
// heartbeat, that ends the moment its holder dies, outlasts a pause, and is seen from other containers.

/** Holds the named pipe at `path`, making it if need be, until every copy of the returned descriptor is closed. */
export async function hold(path: string): Promise<number> {
  if (!existsSync(path)) await promisify(execFile)('mkfifo', ['-m', '600', path]);
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
}

export function isHeld(path: string): boolean {
  try {
    closeSync(openSync(path, constants.O_WRONLY | constants.O_NONBLOCK));
    return true;
  } catch (error) {
    if (hasCode(error, 'ENXIO', 'ENOENT')) return false;
    throw error;
  }
}

/** Each contender shows its own pipe before it looks for others, so of two that race at least one sees the other. */
async function contend(dataDir: string): Promise<() => Promise<void>> {
  const folder = join(dataDir, 'lock');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const draft = join(folder, randomUUID());
  const own = `${draft}.held`;
  const descriptor = await hold(draft);
  await rename(draft, own);
  const release = async () => {
    closeSync(descriptor);
    await rm(own, { force: true });
  };

  const pipes = (await readdir(folder)).map((name) => join(folder, name));
  const others = pipes.filter((pipe) => pipe !== own && pipe.endsWith('.held'));
  if (others.some(isHeld)) {
    await release();
    throw new ReadbackError(
      'conflict',
      `Another Readback server is using the data folder ${dataDir}. Stop it, or choose another folder with --data.`,
    );
  }
  await Promise.all(others.map((pipe) => rm(pipe, { force: true })));
  return release;
}

/** Takes the data folder for this process and returns the way to give it back. */
export const lockDataFolder = (dataDir: string): Promise<() => Promise<void>> =>
  pRetry(() => contend(dataDir), { retries: 4, minTimeout: 25, randomize: true });
