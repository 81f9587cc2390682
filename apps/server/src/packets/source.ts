import { type JsonObject, LIMITS, PACKET_LIMITS, parseJson, unstorable } from '@readback/contracts';
import pLimit from 'p-limit';
import pg from 'pg';
import { Refusal } from '../definitions/sql/refusal';

/** Of each source, in each server process. */
const SOURCE_LIMITS = { running: 4, waiting: 256 };

/** Leaves room for the event around the rows. */
const ROW_DEPTH = LIMITS.eventDepth / 2;
const CONNECT_TIMEOUT_MS = 5_000;
/** How far a query may run past the deadline, which saves a round trip before each query of a quick packet. */
const OVERRUN_MS = 500;
/** How long after a statement's own time-out the source is given up for lost. */
const GRACE_MS = 10_000;
/** SQLSTATE classes that say the source is away or busy, and nothing about the statement. */
const OUTAGE = /^(08|25P03|28|40|53|57|58)/;

// The source must read a string literal as the parser that checked the SQL did.
const BEGIN = `begin isolation level repeatable read read only; set local standard_conforming_strings = on;
  set local jit = off; set local extra_float_digits = 3; set local idle_in_transaction_session_timeout = '30s'`;

/** The driver's own message may name the host or the role. */
function unreachable(source: string, error: unknown): Refusal {
  const { code } = error as { code?: string };
  return new Refusal(
    'unavailable',
    'source_unavailable',
    `the source ${source} cannot be read${code ? `: ${code}` : ''}`,
  );
}

/** One read-only snapshot with one deadline. `what` names a query in the messages of its refusals. */
export class Snapshot {
  private readonly deadline: number;
  private statementTimeoutMs: number;

  constructor(
    private readonly source: string,
    private readonly client: pg.ClientBase,
    private readonly timeoutMs: number,
  ) {
    this.deadline = performance.now() + timeoutMs;
    this.statementTimeoutMs = Math.ceil(timeoutMs);
  }

  /** A request that is not `alone` on the source takes one core there, and no parallel workers. */
  async open(timeZone: string, alone: boolean): Promise<void> {
    const workers = alone ? '' : 'set local max_parallel_workers_per_gather = 0;';
    await this.send('the snapshot', `${BEGIN}; ${workers} set local statement_timeout = ${this.statementTimeoutMs}`);
    await this.send('the time zone', "select set_config('timezone', $1, true)", [timeZone]);
  }

  async close(): Promise<void> {
    await this.send('the snapshot', 'rollback');
  }

  async query<Row extends object>(what: string, text: string, values: unknown[] = []): Promise<pg.QueryResult<Row>> {
    const remaining = this.remainingMs();
    if (this.statementTimeoutMs - remaining > OVERRUN_MS) {
      this.statementTimeoutMs = remaining;
      await this.send(what, `set local statement_timeout = ${remaining}`);
    }
    return this.send<Row>(what, text, values);
  }

  /** When the snapshot began by the source's clock, which also stamps its rows. In milliseconds since 1970. */
  async now(): Promise<number> {
    const text = 'select floor(extract(epoch from pg_catalog.now()) * 1000)::float8 as now';
    return (await this.send<{ now: number }>('the time', text)).rows[0]!.now;
  }

  /** The first rows of a query as JSON, which the source writes: integers keep their digits, and excess never leaves it. */
  async json(what: string, text: string, values: unknown[], limit: number): Promise<JsonObject[]> {
    const { rows } = await this.query<{ json: string | null }>(
      what,
      `select case when sum(octet_length(json)) over (rows unbounded preceding) <= ${LIMITS.eventBytes} then json end as json
       from (select to_json(readback_row.*)::text as json from (${text}) readback_row limit ${limit}) readback_rows`,
      values,
    );
    if (rows.at(-1)?.json === null) throw new Refusal('too_large', 'max_bytes', `${what} gives more than 1 MiB`);
    const parsed = rows.map(({ json }) => parseJson(json!) as JsonObject);
    const cause = unstorable(parsed, ROW_DEPTH);
    if (cause) throw new Refusal('too_large', 'max_bytes', `a row of ${what} ${cause}`);
    return parsed;
  }

  private remainingMs(): number {
    return Math.max(1, Math.ceil(this.deadline - performance.now()));
  }

  /** With `values`, it is sent in the protocol that takes only one statement. */
  private send<Row extends object>(what: string, text: string, values?: unknown[]): Promise<pg.QueryResult<Row>> {
    const query = { text, values, queryMode: values && 'extended', query_timeout: this.remainingMs() + GRACE_MS };
    return this.client.query<Row>(query).catch((error: unknown) => {
      throw this.refusalFor(what, error);
    });
  }

  private refusalFor(what: string, error: unknown): Refusal {
    if (!(error instanceof pg.DatabaseError)) return unreachable(this.source, error);
    const { code = '', message } = error;
    if (code === '57014')
      return new Refusal('too_large', 'timeout', `${what} ran past the time limit of ${this.timeoutMs} ms`);
    if (OUTAGE.test(code)) return unreachable(this.source, error);
    // A fault in a statement quotes names. Any other may quote a row's value, which must stay out of the ledger.
    const cause = code.startsWith('42') ? message : message.replace(/".*"/s, '"…"');
    return new Refusal('invalid_request', 'query_failed', `${what} failed on ${this.source}: ${cause}`);
  }
}

/** A PostgreSQL database that is only read, by a bounded number of requests at once. */
export class Source {
  private readonly pool: pg.Pool;
  private readonly turns = pLimit(SOURCE_LIMITS.running);

  constructor(
    readonly name: string,
    url: string,
  ) {
    this.pool = new pg.Pool({
      connectionString: url,
      max: SOURCE_LIMITS.running,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      application_name: 'readback',
    });
    // A connection that fails also fails its statement, which is where the failure is reported.
    this.pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  /** Waits its turn, then runs `work` in one snapshot. Fails with a Refusal. */
  async read<T>(timeoutMs: number, timeZone: string, work: (snapshot: Snapshot) => Promise<T>): Promise<T> {
    const busy = () => new Refusal('overloaded', 'concurrency', `too many requests wait for the source ${this.name}`);
    if (this.turns.pendingCount >= SOURCE_LIMITS.waiting) throw busy();
    const asked = performance.now();
    return this.turns(async () => {
      if (performance.now() - asked > PACKET_LIMITS.timeoutMs) throw busy();
      const client = await this.connect();
      const snapshot = new Snapshot(this.name, client, timeoutMs);
      let broken = true;
      try {
        await snapshot.open(timeZone, this.turns.activeCount === 1);
        const result = await work(snapshot);
        await snapshot.close();
        broken = false;
        return result;
      } finally {
        // Closing the connection rolls back, whatever state it is in.
        client.release(broken);
      }
    });
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private async connect(): Promise<pg.PoolClient> {
    try {
      return await this.pool.connect();
    } catch (error) {
      throw unreachable(this.name, error);
    }
  }
}
