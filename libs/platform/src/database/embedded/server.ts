import { readFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring } from '../../system-error';
import { type Cluster, failureOf, launch, type Program, seenFromInside } from './cluster';

/** On the command line of every server that Readback starts. */
export const MARK = '--cluster_name=readback';

const READY_POLL_MS = 10;
const MIB = 2 ** 20;

/** An eighth of the memory that this process may use, from 128 MiB to 1 GiB. Pages are only taken when used. */
function sharedBuffersMib(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.min(1024, Math.max(128, Math.floor(memory / 8 / MIB)));
}

const settings = (port: number) => ({
  listen_addresses: '127.0.0.1',
  port,
  unix_socket_directories: '',
  max_connections: 300,
  fsync: 'on',
  synchronous_commit: 'on',
  shared_buffers: `${sharedBuffersMib()}MB`,
  work_mem: '16MB',
  // Rare checkpoints mean fewer whole-page writes; the bound keeps recovery after a crash short.
  max_wal_size: '2GB',
  checkpoint_timeout: '15min',
  random_page_cost: 1.1,
  jit: 'off',
  // Statements and error details would copy evidence into the log.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_checkpoints: 'off',
});

/** Line 1 of the file is the server's process id and line 8 its state. */
async function isReady({ pidFile }: Cluster, { pid }: Program): Promise<boolean> {
  const lines = (await readFile(pidFile, 'utf8').catch(ignoring('ENOENT')))?.split('\n') ?? [];
  return lines[0] === String(pid) && lines[7]?.trim() === 'ready';
}

/** Resolves when the server takes connections, however long it has to replay its log first. */
export async function startServer(cluster: Cluster, port: number): Promise<Program> {
  const flags = Object.entries(settings(port)).map(([name, value]) => `--${name}=${value}`);
  const args = ['-D', seenFromInside(cluster, cluster.folder), MARK, ...flags];
  const server = await launch(cluster, 'postgres', args, cluster.folder);
  const gone = server.ended.then(() => true);
  do {
    if (await Promise.race([gone, sleep(READY_POLL_MS, false)])) throw await failureOf(cluster, 'start');
  } while (!(await isReady(cluster, server)));
  return server;
}
