import { readFileSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api } from './api';
import { eventually } from './eventually';
import { serve } from './process';

/** Whether `startServer` gives three processes on Kafka, S3 and an outside PostgreSQL. */
export const ON_CLUSTER = process.env.READBACK_TEST_STACK === 'cluster';

export interface ServerSetup {
  /** The content of the configuration file. */
  config?: object;
  env?: NodeJS.ProcessEnv;
  /** The settings of a stack to run on as a cluster. By default those of the test run, if it has one. */
  stack?: NodeJS.ProcessEnv;
}

export type Running = Awaited<ReturnType<typeof serve>>;

export const whenReady = ({ url }: { url: string }) =>
  eventually(
    () => new Api(url).request('GET', '/readyz'),
    ({ status }) => status === 200,
  );

/** Starts one process for each list of arguments, all at once. If one fails, the others are ended. */
export async function serveAll(commands: string[][], env: NodeJS.ProcessEnv): Promise<Running[]> {
  const starts = commands.map((args) => serve(args, env));
  const started = (await Promise.allSettled(starts)).flatMap((start) => ('value' in start ? [start.value] : []));
  try {
    await Promise.all(starts);
    await Promise.all(started.map(whenReady));
    return started;
  } catch (error) {
    await Promise.all(started.map((running) => running.end('SIGKILL')));
    throw error;
  }
}

function embeddedDatabaseUrl(data: string): string {
  const port = readFileSync(join(data, 'postgres/postmaster.pid'), 'utf8').split('\n')[3];
  const password = readFileSync(join(data, 'postgres.password'), 'utf8').trim();
  return `postgres://readback:${password}@127.0.0.1:${port}/postgres`;
}

/** The built server with storage of its own. `key` and `admin` are the admin of `default`. */
export async function startServer({
  config = {},
  env: given = {},
  stack = ON_CLUSTER ? process.env : undefined,
}: ServerSetup = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'readback-test-'));
  const [data, configFile] = [join(folder, 'data'), join(folder, 'readback.yaml')];
  if (stack) await mkdir(data);
  await writeFile(configFile, JSON.stringify(config));
  const env: NodeJS.ProcessEnv = {
    ...(stack && (await (await import('../stack/tenancy')).newInstallation(stack))),
    ...given,
  };
  const start = (port: string) =>
    serveAll(
      (stack ? ['api', 'projector', 'verifier'] : ['api,projector,verifier']).map((roles, at) => [
        ...['--data', data, '--config', configFile],
        ...['--roles', roles, '--port', at === 0 ? port : '0'],
      ]),
      env,
    );
  let processes = await start('0');
  const end = (signal?: NodeJS.Signals) => Promise.all(processes.map((running) => running.end(signal)));
  const { url } = processes[0]!;
  const key = env.READBACK_ADMIN_KEY ?? (await readFile(join(data, 'admin.key'), 'utf8')).trim();
  // With READBACK_DATA, commands then find a cluster as they find an embedded server.
  if (stack) await writeFile(join(data, 'server.json'), JSON.stringify({ url }));
  return {
    url,
    key,
    data,
    /** With `data`, all that `openObjectStore` or a command such as `audit` needs to reach this server's storage. */
    env,
    /** An embedded database has it only while the server runs, and another after each restart. */
    get databaseUrl(): string {
      return env.DATABASE_URL ?? embeddedDatabaseUrl(data);
    },
    admin: new Api(url, key),
    /** The one that serves `url` comes first. */
    processes: () => processes,
    /** Of all processes. */
    output: () => processes.map((running) => running.output()).join(''),
    /** The text of `/metrics`, of all processes. */
    metrics: async () =>
      (await Promise.all(processes.map(async (one) => (await new Api(one.url).request('GET', '/metrics')).text))).join(
        '',
      ),
    /** Ends the server with a signal, runs `between`, and starts it again on the same port and storage. */
    async restart(signal: NodeJS.Signals = 'SIGINT', between?: () => Promise<unknown>) {
      await end(signal);
      await between?.();
      processes = await start(new URL(url).port);
    },
    async stop() {
      await end();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

export type TestServer = Awaited<ReturnType<typeof startServer>>;
