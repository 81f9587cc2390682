import { ReadbackError } from '@readback/contracts';
import pg from 'pg';
import type { DataSource } from 'typeorm';
import { APPLICATION, type Connection, POOL } from './connection';
import { dataSource, migrate, type Migration } from './migrate';

/** Anything that runs SQL with parameters: the database, or one of its transactions. */
export interface Sql {
  query<Row>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  client: pg.ClientBase;
  /** Lets the statements of this transaction take any time. Otherwise a minute without an answer is `unavailable`. */
  takeTime(): void;
  /**
   * The same transaction, with statements that its connection keeps planned. Their text must be one of a few, and
   * leave the planner one index for each table, since a plan made for an empty table stays.
   */
  prepared: Sql;
}

const READ_CONNECTIONS = 10;
const WRITE_CONNECTIONS = 6;
/** How long either end of a connection waits for the other. Then a statement fails, and a stalled writer loses its locks. */
const SILENCE_MS = 60_000;

// Every bigint that is read is a seq, a count, a time or a 52-bit key.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

// The write path looks rows up by key in tables that grow faster than their statistics.
const BEGIN = 'begin; set local enable_seqscan = off; set local enable_bitmapscan = off; set local jit = off';

// No time-out of PostgreSQL's ends a session whose client has frozen in the middle of a COPY.
const EVICT = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where datname = current_database() and usename = current_user and application_name = '${APPLICATION}'
    and wait_event_type = 'Client' and state_change < now() - $1 * interval '1 ms'
    and pid in (select unnest(pg_blocking_pids(pid)) from pg_stat_activity where wait_event_type = 'Lock')`;

/** SQLSTATE classes that say the server is away, full or busy, and nothing about the statement. */
const OUTAGE = /^(08|25P03|28|40|53|57|58)/;

const unavailable = (cause: unknown) =>
  new ReadbackError('unavailable', 'the database cannot be reached; try again', { cause });

/** Losing the database is a retryable `unavailable`. A fault in a statement stays what it is. */
function classified(error: unknown): unknown {
  const cause = (error as { driverError?: unknown }).driverError ?? error;
  return cause instanceof pg.DatabaseError && !OUTAGE.test(cause.code ?? '') ? cause : unavailable(cause);
}

const names = new Map<string, string>();
const nameOf = (text: string): string => names.get(text) ?? names.set(text, `s${names.size}`).get(text)!;

const rethrow = (error: unknown): never => {
  throw classified(error);
};

/** TypeORM for the schema and ordinary queries, and connections of their own for the write path. */
export class Database implements Sql {
  private constructor(
    readonly url: string,
    private readonly source: DataSource,
    private readonly writers: pg.Pool,
    private readonly silenceMs: number,
  ) {}

  /** Connects and migrates. Safe when several processes do so at once. */
  static async open(url: string, migrations: Migration[], silenceMs = SILENCE_MS): Promise<Database> {
    await migrate(url, migrations);
    const shared = { ...POOL, silenceMs, types };
    const writers = new pg.Pool({ ...shared, connectionString: url, max: WRITE_CONNECTIONS });
    // An idle connection that fails is dropped from the pool.
    writers.on('error', () => {});
    return new Database(url, await dataSource(url, { ...shared, max: READ_CONNECTIONS }), writers, silenceMs);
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
    const client = (await this.writers.connect().catch(rethrow)) as pg.PoolClient & Connection;
    const query = async <Row>(text: string, values?: unknown[], name?: string) =>
      (await client.query({ text, values, name }).catch(rethrow)).rows as Row[];
    const prepared: Sql = { query: (text, values) => query(text, values, nameOf(text)) };
    let first: Error | undefined;
    const onFailure = (error: Error) => (first ??= error);
    client.on('error', onFailure).connection.on('errorMessage', onFailure);
    // A transaction that lasts may be waiting for a writer that has frozen.
    const evict = () => void this.query(EVICT, [this.silenceMs / 2]).catch(() => {});
    const evicting = setInterval(evict, this.silenceMs / 10).unref();
    try {
      await query(`${BEGIN}; set local idle_in_transaction_session_timeout = ${this.silenceMs}`);
      const result = await work({ client, query, prepared, takeTime: () => client.limitSilence(0) });
      await query('commit');
      client.limitSilence(this.silenceMs);
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, whatever state it is in.
      client.release(true);
      // `work` may have used the client itself, as for a COPY. If that failed, a later statement only says "aborted".
      const cause = first && classified(first);
      throw cause instanceof ReadbackError || (cause && error instanceof pg.DatabaseError) ? cause : error;
    } finally {
      clearInterval(evicting);
      client.off('error', onFailure).connection.off('errorMessage', onFailure);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.source.destroy(), this.writers.end()]);
  }
}
