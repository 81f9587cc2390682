import { ReadbackError } from '@readback/contracts';
import pg from 'pg';
import { DataSource, type MigrationInterface } from 'typeorm';

/** Anything that runs SQL with parameters: the database, or one of its transactions. */
export interface Sql {
  query<Row>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  client: pg.ClientBase;
}

export type Migration = new () => MigrationInterface;

const READ_CONNECTIONS = 10;
const WRITE_CONNECTIONS = 6;
const CONNECT_TIMEOUT_MS = 5_000;
const READ_TIMEOUT_MS = 60_000;
/** A writer that has stalled loses its locks after this long, so that another can take over. */
const IDLE_TRANSACTION_TIMEOUT_MS = 60_000;
const MIGRATION_LOCK = 7410;

// Every bigint that is read is a seq, a count, a time or a 52-bit key.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

// The write path looks rows up by key in tables that grow faster than their statistics.
const BEGIN = `begin; set local enable_seqscan = off; set local enable_bitmapscan = off; set local jit = off;
  set local idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_TIMEOUT_MS}`;

/** SQLSTATE classes that say the server is away, full or busy, and nothing about the statement. */
const OUTAGE = /^(08|25P03|28|40|53|57|58)/;

/** Losing the database is a retryable `unavailable`. A fault in a statement stays what it is. */
function classified(error: unknown): unknown {
  const cause = (error as { driverError?: unknown }).driverError ?? error;
  const isStatementFault = cause instanceof pg.DatabaseError && !OUTAGE.test(cause.code ?? '');
  return isStatementFault
    ? cause
    : new ReadbackError('unavailable', 'the database cannot be reached; try again', { cause });
}

const rethrow = (error: unknown): never => {
  throw classified(error);
};

/** TypeORM for the schema and ordinary queries, and connections of their own for the write path. */
export class Database implements Sql {
  private constructor(
    readonly url: string,
    private readonly source: DataSource,
    private readonly writers: pg.Pool,
  ) {}

  /** Connects and migrates. Safe when several processes do so at once. */
  static async open(url: string, migrations: Migration[]): Promise<Database> {
    const shared = {
      types,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      application_name: 'readback',
    };
    const source = new DataSource({
      type: 'postgres',
      driver: pg,
      url,
      migrations,
      installExtensions: false,
      poolSize: READ_CONNECTIONS,
      poolErrorHandler: () => {},
      extra: { ...shared, query_timeout: READ_TIMEOUT_MS },
    });
    const writers = new pg.Pool({ ...shared, connectionString: url, max: WRITE_CONNECTIONS });
    // A connection that fails also fails its statement, which is where the failure is reported.
    writers.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
    const database = new Database(url, await source.initialize(), writers);
    try {
      const lock = source.createQueryRunner();
      await lock.query(`select pg_advisory_lock(${MIGRATION_LOCK})`);
      await source.runMigrations({ transaction: 'all' });
      await lock.query(`select pg_advisory_unlock(${MIGRATION_LOCK})`);
      await lock.release();
    } catch (error) {
      await database.close();
      throw error;
    }
    return database;
  }

  async query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    const runner = this.source.createQueryRunner();
    try {
      return (await runner.query(text, values, true).catch(rethrow)).records as Row[];
    } finally {
      await runner.release();
    }
  }

  /** Commits if `work` resolves. If this rejects during the commit, the work may or may not have been committed. */
  async transaction<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const client = await this.writers.connect().catch(rethrow);
    const query = async <Row>(text: string, values?: unknown[]) =>
      (await client.query(text, values).catch(rethrow)).rows as Row[];
    try {
      await query(BEGIN);
      const result = await work({ client, query });
      await query('commit');
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, whatever state it is in.
      client.release(true);
      throw error instanceof pg.DatabaseError ? classified(error) : error;
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.source.destroy(), this.writers.end()]);
  }
}
