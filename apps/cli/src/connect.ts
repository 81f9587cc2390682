import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Readback, type ReadbackOptions } from '@readback/sdk';

const DATA_FOLDER = '.readback';
const RETRY_MS = 60_000;

function nearestDataFolder(folder: string): string | undefined {
  if (existsSync(join(folder, DATA_FOLDER))) return join(folder, DATA_FOLDER);
  return dirname(folder) === folder ? undefined : nearestDataFolder(dirname(folder));
}

const read = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);

/** The embedded server of the data folder, while it runs. */
function localServer(env: NodeJS.ProcessEnv, cwd: string) {
  const folder = env.READBACK_DATA ? resolve(cwd, env.READBACK_DATA) : nearestDataFolder(cwd);
  const announced = folder && read(join(folder, 'server.json'));
  if (!announced) return undefined;
  const { url } = JSON.parse(announced) as { url: string };
  return { url, adminKey: () => read(join(folder, 'admin.key')) };
}

const sameUrl = (one: string, other: string) => one.replace(/\/+$/, '') === other.replace(/\/+$/, '');

/** The URL and key to use. The local admin key goes to the local server's own URL and to no other. */
export function findServer(env = process.env, cwd = process.cwd()): { url: string; key: string } {
  if (env.READBACK_URL && env.READBACK_KEY) return { url: env.READBACK_URL, key: env.READBACK_KEY };
  const local = localServer(env, cwd);
  const url = env.READBACK_URL || local?.url;
  if (!url) {
    const where = env.READBACK_DATA ? `in ${env.READBACK_DATA}` : `in a ${DATA_FOLDER} folder here or above`;
    throw new Error(`no server runs ${where}. Start one with "readback serve", or set READBACK_URL and READBACK_KEY`);
  }
  const key = env.READBACK_KEY || (local && sameUrl(url, local.url) && (local.adminKey() ?? env.READBACK_ADMIN_KEY));
  if (!key) throw new Error('no key is known for this server: set READBACK_KEY');
  return { url, key };
}

/** A client that rides out overload and restarts, but fails at once if the server is not there to begin with. */
export const connect = (options: Partial<ReadbackOptions> = {}): Readback =>
  new Readback({
    ...findServer(),
    retryMs: RETRY_MS,
    overloadMs: options.retryMs ?? Infinity,
    waitForServer: false,
    ...options,
  });
