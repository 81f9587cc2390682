import { messageOf } from '@readback/contracts';
import { Database, type Migration, openObjectStore, type ObjectStore, startEmbeddedPostgres } from '@readback/platform';
import { mkdir } from 'node:fs/promises';
import { Installation, loadSecret } from './config/installation';
import type { Settings } from './config/settings';

/** The injection token of the ObjectStore. */
export const OBJECTS = Symbol('objects');

/** What must be closed, last first. */
export class Closers {
  private readonly steps: (() => unknown)[] = [];

  add(step: () => unknown): void {
    this.steps.push(step);
  }

  /** Runs every step, even after one has failed. */
  async run(): Promise<void> {
    const step = this.steps.pop();
    try {
      await step?.();
    } finally {
      if (step) await this.run();
    }
  }
}

export interface Storage {
  database: Database;
  objects: ObjectStore;
  installation: Installation;
  /** Resolves if the embedded PostgreSQL dies. */
  lost: Promise<void>;
}

/** Opens the database and the object store, embedded unless the environment names others. */
export async function openStorage(settings: Settings, migrations: Migration[], closers: Closers): Promise<Storage> {
  const { env, dataDir } = settings;
  if (!env.DATABASE_URL) await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const postgres = env.DATABASE_URL ? undefined : await startEmbeddedPostgres(dataDir);
  closers.add(() => postgres?.stop());
  const installation = new Installation(await loadSecret(settings));
  const database = await Database.open(postgres?.url ?? env.DATABASE_URL!, migrations).catch((cause: unknown) => {
    throw new Error(`the database cannot be opened: ${messageOf(cause) || (cause as { code?: string }).code}`, {
      cause,
    });
  });
  closers.add(() => database.close());
  await installation.claim(database);
  const objects = await openObjectStore(env, dataDir);
  closers.add(() => objects.close());
  await objects.check();
  return { database, objects, installation, lost: postgres?.exited ?? new Promise(() => {}) };
}
