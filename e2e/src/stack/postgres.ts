import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type EmbeddedPostgres, startEmbeddedPostgres } from '@readback/platform';
import pg from 'pg';
import { IMAGES } from './images';
import { lastingPort, LOOPBACK } from './ports';
import { type Runner, type Service, serviceOf, type Site } from './service';

export interface Postgres extends Service {
  /** Of a role that can create databases. */
  url: string;
}

/** The process id of the embedded PostgreSQL of a data folder. */
export const postmasterOf = (data: string): number =>
  Number.parseInt(readFileSync(join(data, 'postgres/postmaster.pid'), 'utf8'));

async function asProcess(site: Site, port: number): Promise<{ runner: Runner; url: string }> {
  const folder = join(site.folder, 'postgres');
  let running: (EmbeddedPostgres & { pid: number }) | undefined;
  const runner: Runner = {
    async begin() {
      const started = await startEmbeddedPostgres(folder, { port });
      running = { ...started, pid: postmasterOf(folder) };
      void started.exited.then(() => (running = undefined));
    },
    async end(signal) {
      if (running && signal === 'SIGKILL') process.kill(running.pid, signal);
      await running?.stop();
      running = undefined;
    },
    isRunning: () => Promise.resolve(running !== undefined),
    pid: () => running?.pid,
    log: () => readFile(join(folder, 'postgres.log'), 'utf8'),
  };
  await runner.begin();
  return { runner, url: running!.url };
}

async function asContainer(site: Site, port: number): Promise<{ runner: Runner; url: string }> {
  const { containerRunner } = await import('./container-runner');
  const password = randomUUID();
  const runner = await containerRunner(site, {
    image: IMAGES.postgres,
    alias: 'postgres',
    ports: [port],
    command: ['postgres', '-c', 'jit=off', '-c', 'max_connections=300'],
    env: { POSTGRES_USER: 'readback', POSTGRES_PASSWORD: password, PGPORT: String(port) },
  });
  return { runner, url: `postgres://readback:${password}@${LOOPBACK}:${port}/readback` };
}

export async function startPostgres(site: Site): Promise<Postgres> {
  const { runner, url } = await (site.runtime === 'processes' ? asProcess : asContainer)(site, await lastingPort());
  const service = serviceOf(site, 'PostgreSQL', runner, async () => {
    const client = new pg.Client(url);
    await client.connect();
    await client.end();
  });
  await service.start();
  return { ...service, url };
}
