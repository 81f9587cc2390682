import type { EventType } from '@readback/contracts';
import { eventIdOf, type Lookups, type Stored } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { Parameters } from '../schema/conditions';
import { idempotencyKey, idKey, numbers, runKey } from '../schema/keys';
import { type EntryFilter, filterStatement, fits } from './filter';
import { collect, ENTRY_COLUMNS, entryAt, type EntryRow, withEvents } from './rows';

const PAGE_ROWS = 5_000;

// `offset 0` keeps each look-up a probe of its own index.
const byKey = (column: string, keys: string) =>
  `select ${ENTRY_COLUMNS} from unnest(${keys}::bigint[]) k, lateral (select * from entries where ${column} = k offset 0) e where e.ws = $1`;

export interface EntryPage<T extends EventType> {
  entries: Stored<T>[];
  /** The last seq that was looked at, if more may follow. */
  next?: [number];
}

/** Reads one workspace's entries. A look-up by key may give other entries besides the ones asked for. */
export class Ledger {
  constructor(
    private readonly sql: Sql,
    readonly ws: number,
  ) {}

  /** What sequencing must be shown. */
  lookUp({ ids, idempotency, refs }: Lookups): Promise<Stored[]> {
    if (ids.length + idempotency.length + refs.length === 0) return Promise.resolve([]);
    const keys = idempotency.map(({ publisher, key }) => idempotencyKey(this.ws, publisher, key));
    const ofRefs = `union all select ${ENTRY_COLUMNS} from unnest($4::text[]) name,
      lateral (select seq from refs where ws = $1 and ref = name order by seq desc limit 1) r, ${entryAt('$1', 'r.seq')}`;
    const text = `${byKey('id_key', '$2')} union all ${byKey('idempotency_key', '$3')} ${refs.length > 0 ? ofRefs : ''}`;
    const distinct = (values: number[]) => numbers([...new Set(values)]);
    return collect(
      this.select(text, [distinct(ids.map(idKey)), distinct(keys), ...(refs.length > 0 ? [[...new Set(refs)]] : [])]),
    );
  }

  async byId(id: string): Promise<Stored | undefined> {
    if (!/^[0-9a-f]{64}$/.test(id)) return undefined;
    return (await collect(this.select(byKey('id_key', '$2'), [[idKey(id)]]))).find((entry) => entry.id === id);
  }

  /** In the order given. */
  at<T extends EventType = EventType>(seqs: number[]): AsyncGenerator<Stored<T>[]> {
    return this.select<T>(`select ${ENTRY_COLUMNS} from unnest($2::bigint[]) s, ${entryAt('$1', 's')}`, [
      numbers(seqs),
    ]);
  }

  /** The entries from `from` up to `before`, in order. */
  async *range(from: number, before: number): AsyncGenerator<Stored[]> {
    for (let start = from; start < before; start += PAGE_ROWS) {
      const text = `select ${ENTRY_COLUMNS} from entries e where ws = $1 and seq >= $2 and seq < $3 order by seq`;
      yield* this.select(text, [start, Math.min(start + PAGE_ROWS, before)]);
    }
  }

  ofType<T extends EventType>(type: T, before: number): Promise<Stored<T>[]> {
    const parameters = new Parameters();
    const text = filterStatement(parameters, this.ws, { type, before, order: 'oldest' });
    return collect(this.select<T>(text, parameters.values.slice(1)));
  }

  /**
   * The entries that pass a filter and the SQL condition on `e` that `also` gives.
   * A page ends early rather than grow past a few megabytes.
   */
  async page<T extends EventType = EventType>(
    filter: EntryFilter & { limit: number },
    also?: (parameters: Parameters) => string | undefined,
  ): Promise<EntryPage<T>> {
    const parameters = new Parameters();
    const text = filterStatement(parameters, this.ws, { ...filter, limit: filter.limit + 1 }, also?.(parameters));
    const rows = await this.sql.query<EntryRow>(text, parameters.values);
    const first = await withEvents<T>(this.sql, this.ws, rows.slice(0, filter.limit)).next();
    const read = first.done ? [] : first.value;
    return {
      entries: read.filter((entry) => fits(entry, filter)),
      next: rows.length > read.length ? [read.at(-1)!.seq] : undefined,
    };
  }

  /** The entries of these runs from `from` up to `before`, each run's in order. */
  async *ofRuns(runs: string[], before: number, from = 0): AsyncGenerator<Stored[]> {
    const text = `select e.seq from unnest($2::bigint[]) k,
      lateral (select seq from entries where ws = $1 and run_key = k and seq < $3 and seq >= $4 order by seq offset 0) e`;
    yield* this.atEach(await this.sql.query(text, [this.ws, numbers([...new Set(runs.map(runKey))]), before, from]));
  }

  /** The entries that answer to any of the refs, in order. */
  async *referring<T extends EventType = EventType>(refs: string[], before: number): AsyncGenerator<Stored<T>[]> {
    const ids = refs.flatMap((name) => eventIdOf(name) ?? []);
    const text = `select r.seq from unnest($2::text[]) name, lateral (select seq from refs where ws = $1 and ref = name and seq < $4 offset 0) r
      union select e.seq from unnest($3::bigint[]) k, lateral (select ws, seq from entries where id_key = k offset 0) e
      where e.ws = $1 and e.seq < $4 order by seq`;
    yield* this.atEach<T>(await this.sql.query(text, [this.ws, refs, numbers(ids.map(idKey)), before]));
  }

  /** Runs a statement that selects ENTRY_COLUMNS. `$1` is the workspace's id, and `values` follow. */
  async *select<T extends EventType = EventType>(text: string, values: unknown[]): AsyncGenerator<Stored<T>[]> {
    yield* withEvents<T>(this.sql, this.ws, await this.sql.query<EntryRow>(text, [this.ws, ...values]));
  }

  private async *atEach<T extends EventType = EventType>(rows: { seq: number }[]): AsyncGenerator<Stored<T>[]> {
    for (let start = 0; start < rows.length; start += PAGE_ROWS)
      yield* this.at<T>(rows.slice(start, start + PAGE_ROWS).map(({ seq }) => seq));
  }
}
