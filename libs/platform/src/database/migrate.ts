import pg from 'pg';
import { DataSource, MigrationExecutor, type MigrationInterface } from 'typeorm';
import { POOL } from './connection';

export type Migration = new () => MigrationInterface;

const MIGRATION_LOCK = 7410;

export const dataSource = (url: string, extra: pg.PoolConfig, migrations: Migration[] = []): Promise<DataSource> =>
  new DataSource({
    type: 'postgres',
    driver: pg,
    url,
    migrations,
    installExtensions: false,
    poolErrorHandler: () => {},
    extra,
  }).initialize();

/** One process at a time, in one transaction, for however long it takes. The lock ends with the session that migrates. */
export async function migrate(url: string, migrations: Migration[]): Promise<void> {
  const source = await dataSource(url, POOL, migrations);
  try {
    const session = source.createQueryRunner();
    await session.query(`select pg_advisory_lock(${MIGRATION_LOCK})`);
    await new MigrationExecutor(source, session).executePendingMigrations();
  } finally {
    await source.destroy();
  }
}
