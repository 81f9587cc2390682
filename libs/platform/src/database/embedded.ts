import { existsSync } from 'node:fs';
import { mkdir, readFile, rename } from 'node:fs/promises';
import { resolve } from 'node:path';
import getPort from 'get-port';
import pRetry from 'p-retry';
import { ignoring } from '../system-error';
import { accountFor } from './embedded/account';
import { findBinaries } from './embedded/binaries';
import { type ClusterPaths, pathsIn } from './embedded/cluster';
import { createCluster, USER } from './embedded/create';
import { lockDataFolder } from './embedded/lock';
import { recover } from './embedded/recover';
import { startServer } from './embedded/server';

export interface EmbeddedPostgres {
  /** Holds the password. */
  url: string;
  /** Ends open sessions, shuts down cleanly and frees the data folder. May be called again. */
  stop(): Promise<void>;
  /** Resolves if PostgreSQL ends without `stop` having been called, and never otherwise. */
  exited: Promise<void>;
}

async function boot(paths: ClusterPaths, fixedPort: number | undefined) {
  await recover(paths);
  await rename(paths.logFile, `${paths.logFile}.old`).catch(ignoring('ENOENT'));
  const account = await accountFor(paths.folder);
  const cluster = { ...paths, account, binaries: await findBinaries(paths.dataDir, account) };
  if (!existsSync(cluster.folder)) await createCluster(cluster);
  const password = (await readFile(cluster.passwordFile, 'utf8')).trim();

  const start = async () => {
    const port = fixedPort ?? (await getPort({ host: '127.0.0.1' }));
    return {
      server: await startServer(cluster, port),
      url: `postgres://${USER}:${password}@127.0.0.1:${port}/postgres`,
    };
  };
  // Another program can take a free port before PostgreSQL binds it.
  return pRetry(start, { retries: 2, minTimeout: 0, shouldRetry: ({ error }) => error.message.includes('not bind') });
}

/**
 * Starts the PostgreSQL of `<dataDir>/postgres` on loopback, creating it at first use and recovering from a killed run.
 * The data folder is locked until PostgreSQL ends: a second start on it is refused with `conflict`.
 */
export async function startEmbeddedPostgres(
  dataDir: string,
  options: { port?: number } = {},
): Promise<EmbeddedPostgres> {
  const paths = pathsIn(resolve(dataDir));
  await mkdir(paths.dataDir, { recursive: true, mode: 0o700 });
  const unlock = await lockDataFolder(paths.dataDir);
  const { server, url } = await boot(paths, options.port).catch(async (error: unknown) => {
    await unlock();
    throw error;
  });

  let stopping = false;
  const shutDown = () => {
    stopping = true;
    server.signal('SIGINT');
  };
  process.once('exit', shutDown);
  const ended = server.ended.then(() => {
    process.off('exit', shutDown);
    return unlock();
  });
  return {
    url,
    stop() {
      shutDown();
      return ended;
    },
    exited: ended.then(() => (stopping ? new Promise<void>(() => undefined) : undefined)),
  };
}
