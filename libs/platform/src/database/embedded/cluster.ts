import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Account } from './account';
import { hold } from './lock';

const LOG_TAIL_LINES = 12;

export const pathsIn = (dataDir: string) => ({
  dataDir,
  folder: join(dataDir, 'postgres'),
  pidFile: join(dataDir, 'postgres/postmaster.pid'),
  passwordFile: join(dataDir, 'postgres.password'),
  logFile: join(dataDir, 'postgres.log'),
  /** A named pipe that every PostgreSQL process of this folder inherits, so it is held until the last has gone. */
  presence: join(dataDir, 'lock/postgres'),
});

export type ClusterPaths = ReturnType<typeof pathsIn>;

export interface Cluster extends ClusterPaths {
  binaries: string;
  account: Account | undefined;
}

export interface Program {
  pid: number | undefined;
  signal(signal: NodeJS.Signals): void;
  /** Whether it ended with status 0. */
  ended: Promise<boolean>;
}

/**
 * How a program that was launched in `folder` names it. A child enters its folder before it gives up root, and by this
 * name reaches it without passing through the folders above, which may be closed to its account.
 */
export const seenFromInside = ({ account }: Cluster, folder: string): string =>
  account && process.platform === 'linux' ? '/proc/self/cwd' : folder;

/** Runs a PostgreSQL program in its own process group, out of Ctrl-C's reach, and with none of our environment. */
export async function launch(cluster: Cluster, name: string, args: string[], folder: string): Promise<Program> {
  const presence = await hold(cluster.presence);
  const log = openSync(cluster.logFile, 'a', 0o600);
  try {
    const child = spawn(join(cluster.binaries, name), args, {
      ...cluster.account,
      cwd: folder,
      detached: true,
      env: { LC_ALL: 'C', TZ: 'UTC' },
      stdio: ['ignore', log, log, presence],
    });
    const ended = new Promise<boolean>((resolve, reject) => {
      child.once('exit', (status) => resolve(status === 0)).once('error', reject);
    });
    return { pid: child.pid, signal: (signal) => child.kill(signal), ended };
  } finally {
    closeSync(presence);
    closeSync(log);
  }
}

export async function failureOf({ logFile }: Cluster, what: string): Promise<Error> {
  const tail = (await readFile(logFile, 'utf8')).trim().split('\n').slice(-LOG_TAIL_LINES).join('\n');
  return new Error(`The embedded PostgreSQL could not ${what}. ${logFile} ends:\n${tail}`);
}
