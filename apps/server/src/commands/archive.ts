import type { INestApplicationContext, Provider } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { ArchiveCommands } from '@readback/contracts';
import { Database, openObjectStore } from '@readback/platform';
import { join } from 'node:path';
import { applicationModule } from '../application';
import { Installation, loadSecret } from '../config/installation';
import { readSecretFile } from '../config/secret-file';
import { type ServerRole, Settings } from '../config/settings';
import { featuresOf } from '../features';
import { Metrics } from '../telemetry/metrics';
import { settingsOf } from '../server';
import { Closers, openStorage } from '../storage';
import { refuseIfServed } from '../views/served';
import { Archive } from '../archive/archive';
import { Auditor } from '../archive/audit/auditor';
import { Refold } from '../archive/audit/refold';
import { Restorer } from '../archive/restorer';

/** The archive's last seals. It runs before the database is opened, which a wrong secret would mark as its own. */
async function survey(settings: Settings): Promise<Map<string, number>> {
  const { env, dataDir } = settings;
  const secretFile = join(dataDir, 'secret');
  if (!env.READBACK_SECRET && (await readSecretFile(secretFile)) === undefined)
    throw new Error(`a restore needs the installation's secret: set READBACK_SECRET, or put back ${secretFile}`);
  const installation = new Installation(await loadSecret(settings));
  const objects = await openObjectStore(env, dataDir);
  try {
    const archive = new Archive(objects, installation);
    const lastSeals = await archive.lastSeals();
    const [first] = lastSeals;
    if (first) await archive.manifest({ workspace: first[0], number: first[1] });
    else if (!env.KAFKA_BROKERS) throw new Error(`there is no archive in ${env.S3_BUCKET ?? join(dataDir, 'objects')}`);
    return lastSeals;
  } finally {
    objects.close();
  }
}

/** Marks the database as being restored, which keeps servers from starting on it. */
async function claim(database: Database): Promise<void> {
  await refuseIfServed(database);
  await database.query('insert into restoring select where not exists (select from workspaces) on conflict do nothing');
  if ((await database.query('select from restoring')).length === 0)
    throw new Error('the database holds a ledger, and a restore never overwrites one: give it an empty database');
}

async function settingsFor(data: string): Promise<Settings> {
  const { dataDir, config, env } = await settingsOf({ data, roles: 'projector' });
  // The in-process stream insists on the role, and Kafka's would begin to consume with it.
  return new Settings(dataDir, new Set<ServerRole>(env.KAFKA_BROKERS ? [] : ['projector']), config, env);
}

/** Runs `work` among the providers that every process has. No role's are made, so nothing is read back or alerted. */
async function withoutRoles<T>(
  settings: Settings,
  added: Provider[],
  work: (app: INestApplicationContext) => Promise<T>,
  prepare?: (database: Database) => Promise<void>,
): Promise<T> {
  const closers = new Closers();
  try {
    const features = await featuresOf(settings);
    const migrations = features.flatMap((feature) => feature.migrations ?? []);
    const storage = await openStorage(settings, migrations, closers);
    await prepare?.(storage.database);
    const parts = [...features, { providers: added }].map(({ providers }) => ({ providers }));
    const module = applicationModule(settings, parts, storage, new Metrics(), '');
    const app = await NestFactory.createApplicationContext(module, { logger: false, abortOnError: false });
    closers.add(() => app.close());
    return await work(app);
  } finally {
    await closers.run();
  }
}

export const restore: ArchiveCommands['restore'] = async (data, onProgress) => {
  const settings = await settingsFor(data);
  const lastSeals = await survey(settings);
  const work = async (app: INestApplicationContext) => {
    const report = await app.get(Restorer).restore(lastSeals, onProgress);
    await app.get(Database).query('delete from restoring');
    return report;
  };
  return withoutRoles(settings, [Restorer], work, claim);
};

export const audit: ArchiveCommands['audit'] = async (data, onProgress) =>
  withoutRoles(await settingsFor(data), [Auditor, Refold], (app) => app.get(Auditor).audit(undefined, onProgress));
