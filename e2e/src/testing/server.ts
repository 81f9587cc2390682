import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api } from './api';
import { eventually } from './eventually';
import { serve } from './process';

export interface ServerSetup {
  /** The content of the configuration file. */
  config?: object;
  env?: NodeJS.ProcessEnv;
}

/** The built server with storage of its own. `key` and `admin` are the admin of `default`. */
export async function startServer({ config = {}, env = {} }: ServerSetup = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'readback-test-'));
  const [data, configFile] = [join(folder, 'data'), join(folder, 'readback.yaml')];
  await writeFile(configFile, JSON.stringify(config));
  const start = (port = '0') => serve(['--data', data, '--config', configFile, '--port', port], env);
  let running = await start();
  const { url } = running;
  const key = /admin\.key: (\S+)/.exec(await eventuallyPrinted(running))![1]!;
  return {
    url,
    key,
    data,
    admin: new Api(url, key),
    output: () => running.output(),
    /** Ends the server with a signal, runs `between`, and starts it again on the same port and storage. */
    async restart(signal: NodeJS.Signals = 'SIGINT', between?: () => Promise<unknown>) {
      await running.end(signal);
      await between?.();
      running = await start(new URL(url).port);
    },
    async stop() {
      await running.end();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

export type TestServer = Awaited<ReturnType<typeof startServer>>;

const eventuallyPrinted = (running: { output(): string }) =>
  eventually(
    () => running.output(),
    (text) => /admin\.key: \S+\n/.test(text),
  );
