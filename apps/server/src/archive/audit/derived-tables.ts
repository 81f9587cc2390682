import { type AuditFault, type AuditPart, LIMITS } from '@readback/contracts';
import type { Sql } from '@readback/platform';
import { canonical } from '@readback/proof';
import { BLOCK_ENTRIES } from '../../ledger/facets';

/** A table whose rows follow from a ledger's entries and aliases. */
interface Derived {
  table: string;
  part: AuditPart;
  /** The column that says whose a row is. */
  owner: 'ws' | 'view';
  /** The first entry that a row concerns, as SQL. */
  seq: string;
  /** A column that a worker moves, and that so follows from no entry. */
  lease?: string;
}

export const DERIVED_TABLES: Derived[] = [
  { table: 'entries', part: 'ledger', owner: 'ws', seq: 'seq' },
  { table: 'facets', part: 'ledger', owner: 'ws', seq: `block * ${BLOCK_ENTRIES}` },
  { table: 'tree_nodes', part: 'ledger', owner: 'ws', seq: 'index << level' },
  { table: 'refs', part: 'ledger', owner: 'ws', seq: 'seq' },
  { table: 'keys', part: 'views', owner: 'ws', seq: 'seq' },
  { table: 'questions', part: 'views', owner: 'ws', seq: 'seq', lease: 'due_at' },
  { table: 'claims', part: 'views', owner: 'view', seq: `pos / ${LIMITS.claimsPerEvent}` },
  { table: 'grades', part: 'views', owner: 'view', seq: 'seq' },
  { table: 'links', part: 'views', owner: 'view', seq: 'seq' },
  { table: 'watches', part: 'views', owner: 'view', seq: 'null::bigint' },
];

/** Where one side of the comparison is. */
export interface Side {
  schema: string;
  ws: number;
  view: number;
}

/** The first difference between a table's stored rows and those that were made afresh. `columns` leaves out owner and lease. */
export async function firstDifference(
  sql: Sql,
  { table, part, owner, seq, lease = owner }: Derived,
  columns: string[],
  [stored, fresh]: [Side, Side],
): Promise<AuditFault | undefined> {
  const rowsOf = (side: Side) =>
    `select ${seq} as seq, sha256(textsend(row(${columns.join()})::text)) as digest, t as whole
     from ${side.schema}.${table} t where ${owner} = ${side[owner]}`;
  const signed = (columns: string) =>
    `select ${columns}, 1 as side from (${rowsOf(stored)}) s union all select ${columns}, -1 from (${rowsOf(fresh)}) f`;
  const [first] = await sql.query<{ seq: number | null }>(
    `select seq from (${signed('seq, digest')}) sides group by seq, digest having sum(side) <> 0 order by seq limit 1`,
  );
  if (!first) return undefined;

  const odd = await sql.query<{ row: Record<string, object>; count: number }>(
    `select row, sum(side) as count from (${signed(`seq, to_jsonb(whole) - '${owner}' - '${lease}' as row`)}) sides
     where seq is not distinct from $1 group by row having sum(side) <> 0 limit 3`,
    [first.seq],
  );
  const [extra, lacking] = [odd.find(({ count }) => count > 0), odd.find(({ count }) => count < 0)];
  const changed = Object.keys(extra?.row ?? {}).filter(
    (name) => canonical(extra!.row[name]!) !== canonical(lacking?.row[name] ?? null),
  );
  const what =
    extra && lacking && odd.length === 2
      ? `has a wrong ${changed.join(', ')}`
      : lacking
        ? 'lacks a row that the entries give'
        : 'has a row that the entries do not give';
  const at = first.seq ?? undefined;
  return { part, seq: at, message: `the table ${table} ${what}${at === undefined ? '' : ` at seq ${at}`}` };
}
