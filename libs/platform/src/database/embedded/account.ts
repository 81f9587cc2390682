import { execFile } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { ignoring } from '../../system-error';

const run = promisify(execFile);

/** The user that PostgreSQL runs as when Readback is root, which PostgreSQL refuses to be. */
export interface Account {
  uid: number;
  gid: number;
}

async function lookUp(user: string): Promise<Account> {
  const id = async (flag: string) => Number((await run('id', [flag, user])).stdout);
  return { uid: await id('-u'), gid: await id('-g') };
}

/** Gives a folder that only root could write to the account. */
export async function handOver(folder: string, account: Account | undefined): Promise<void> {
  if (account) await run('chown', ['-hR', `${account.uid}:${account.gid}`, folder]);
}

/** None unless this process is root. Then the cluster's owner, else `postgres`, else `nobody`. */
export async function accountFor(cluster: string): Promise<Account | undefined> {
  if (process.geteuid?.() !== 0) return undefined;
  const owner = await stat(cluster).catch(ignoring('ENOENT'));
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };

  const account = await lookUp('postgres').catch(() => lookUp('nobody'));
  // A cluster that root copied or unpacked.
  if (owner) await handOver(cluster, account);
  return account;
}
