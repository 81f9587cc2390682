import { randomBytes } from 'node:crypto';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { syncFolder } from '../../sync-folder';
import { handOver } from './account';
import { type Cluster, failureOf, launch, seenFromInside } from './cluster';

export const USER = 'readback';

/** Makes the cluster beside its place and then moves it in, so that one which exists is whole. */
export async function createCluster(cluster: Cluster): Promise<void> {
  const draft = `${cluster.folder}.draft`;
  const data = join(draft, 'data');
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  await mkdir(data, { mode: 0o700 });

  const password = randomBytes(32).toString('hex');
  for (const file of [cluster.passwordFile, join(draft, 'password')]) {
    await writeFile(file, password, { mode: 0o600, flush: true });
  }
  await handOver(draft, cluster.account);

  const args = [
    `--pgdata=${seenFromInside(cluster, data)}`,
    `--username=${USER}`,
    '--pwfile=../password',
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
    '--locale-provider=builtin',
    '--builtin-locale=C.UTF-8',
    '--no-instructions',
  ];
  const initdb = await launch(cluster, 'initdb', args, data);
  if (!(await initdb.ended)) throw await failureOf(cluster, 'create its files');

  await rename(data, cluster.folder);
  await rm(draft, { recursive: true });
  await syncFolder(cluster.dataDir);
}
