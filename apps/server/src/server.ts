import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { RunningServer, ServerOptions } from '@readback/contracts';
import { rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Workspaces } from './access/workspaces';
import { applicationModule } from './application';
import { parseConfig, readConfig } from './config/config-file';
import { parseRoles, Settings } from './config/settings';
import { featuresOf } from './features';
import { createAdapter, MAX_CONNECTIONS } from './http/adapter';
import { draining } from './http/drain';
import { keepHeapSmall } from './operations/heap';
import { log, nestLogger } from './telemetry/log';
import { Metrics } from './telemetry/metrics';
import { Closers, openStorage } from './storage';

export async function settingsOf({
  data,
  config: file,
  roles,
  extraConfig = {},
}: Pick<ServerOptions, 'data' | 'config' | 'roles' | 'extraConfig'>): Promise<Settings> {
  const config = file === undefined ? parseConfig({}) : await readConfig(file, process.env);
  const extra = parseConfig(extraConfig);
  config.capabilities = { ...extra.capabilities, ...config.capabilities };
  return new Settings(resolve(data), parseRoles(roles), config, process.env);
}

async function start(options: ServerOptions, closers: Closers): Promise<RunningServer> {
  const settings = await settingsOf(options);
  const features = await featuresOf(settings);
  const storage = await openStorage(
    settings,
    features.flatMap((feature) => feature.migrations ?? []),
    closers,
  );

  const metrics = new Metrics();
  const module = applicationModule(settings, features, storage, metrics, options.version);
  const app = await NestFactory.create<NestFastifyApplication>(module, createAdapter(metrics), {
    logger: nestLogger,
    bodyParser: false,
    abortOnError: false,
  });
  const drain = draining(app.getHttpServer());
  closers.add(() => drain(() => app.close()));
  await app.init();
  const workspaces = app.get(Workspaces);
  const adminKey = settings.roles.has('api') ? await workspaces.openDefault() : undefined;
  await app
    .listen({ port: options.port, host: options.host, backlog: MAX_CONNECTIONS })
    .catch((cause: NodeJS.ErrnoException) => {
      throw cause.code === 'EADDRINUSE'
        ? new Error(`port ${options.port} is in use: stop what listens there, or pass --port`)
        : cause;
    });

  const url = (await app.getUrl()).replace('0.0.0.0', '127.0.0.1');
  if (!settings.env.DATABASE_URL) {
    // Client commands find a local server by this file.
    const file = join(settings.dataDir, 'server.json');
    await writeFile(file, JSON.stringify({ url }));
    closers.add(() => rm(file, { force: true }));
  }
  log.info({ url, roles: [...settings.roles] }, 'listening');
  return {
    url,
    adminKey,
    lost: storage.lost,
    provision: (name) => workspaces.provision(name),
    stop: () => closers.run(),
  };
}

/** Starts a server. If it cannot, whatever it had started is stopped again. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const closers = new Closers();
  closers.add(keepHeapSmall());
  try {
    return await start(options, closers);
  } catch (error) {
    await closers.run();
    throw error;
  }
}
