import { happenedAt, ref, refsOf, runOf, type Sequenced, type Stored } from '@readback/domain';
import { type Copying, CopyTarget, type Field, type Sql, type Transaction } from '@readback/platform';
import { idempotencyKey, idKey, numbers, repeating, runKey, textKey } from '../schema/keys';
import { storeFacets } from './facets';

/** The tree's nodes are stored from this level up. A lower one is recomputed from at most 16 leaves. */
export const LOWEST_STORED_LEVEL = 4;

const ENTRIES = new CopyTarget('entries', {
  ws: 'integer',
  seq: 'bigint',
  recorded_at: 'bigint',
  happened_at: 'float8',
  id_key: 'bigint',
  idempotency_key: 'bigint',
  run_key: 'bigint',
  scope_key: 'bigint',
  agent_key: 'bigint',
  id: 'hex',
  type: 'text',
  publisher: 'text',
  role: 'text',
  event: 'text',
});

function* rowsOf(ws: number, entries: Stored[]): Generator<Field[]> {
  const [ofRun, ofScope, ofAgent] = [repeating(runKey), repeating(textKey), repeating(textKey)];
  for (const entry of entries) {
    const { seq, recordedAt, id, publisher, role, event, text } = entry;
    yield [
      ws,
      seq,
      recordedAt,
      happenedAt(entry),
      idKey(id),
      event.idempotency_key === undefined ? undefined : idempotencyKey(ws, publisher, event.idempotency_key),
      ofRun(runOf(entry)),
      ofScope(event.scope_key),
      ofAgent(event.agent),
      id,
      event.type,
      publisher,
      role,
      text,
    ];
  }
}

export const copyEntries = ({ client }: Transaction, ws: number, entries: Stored[]): Copying =>
  ENTRIES.send(client, ENTRIES.encode(rowsOf(ws, entries)));

/** How many aliases the workspace has whose id is the SQL expression `ws`. */
export const aliasCount = (ws: string): string =>
  `coalesce((select number + 1 from aliases where ws = ${ws} order by number desc limit 1), 0)`;

/** No entry records an alias, so each new one gets a number by which the archive finds it. Runs before its ref is stored. */
async function numberAliases(transaction: Sql, ws: number, aliases: Sequenced['aliases']): Promise<void> {
  const distinct = [...new Map(aliases.map((alias) => [`${alias.id} ${alias.seq}`, alias])).values()];
  await transaction.query(
    `insert into aliases (ws, number, id, seq)
     select $1, ${aliasCount('$1')} + row_number() over (order by a.place) - 1, decode(a.id, 'hex'), a.seq
     from unnest($2::text[], $3::bigint[]) with ordinality a (id, seq, place)
     where not exists (select from refs where ws = $1 and ref = $4 || a.id and seq = a.seq offset 0)`,
    [ws, distinct.map(({ id }) => id), numbers(distinct.map(({ seq }) => seq)), ref.fate('')],
  );
}

/** Stores what goes with new entries: their refs and facets, the tree's nodes and the ledger's new end. */
export async function extendLedger(
  transaction: Sql,
  ws: number,
  { entries, aliases, nodes, head }: Omit<Sequenced, 'fates'>,
): Promise<void> {
  if (aliases.length > 0) await numberAliases(transaction, ws, aliases);
  const refs = aliases.map(({ id, seq }) => ({ name: ref.fate(id), seq }));
  for (const entry of entries) for (const name of refsOf(entry)) refs.push({ name, seq: entry.seq });
  if (refs.length > 0) {
    await transaction.query(
      'insert into refs (ws, ref, seq) select $1, * from unnest($2::text[], $3::bigint[]) on conflict do nothing',
      [ws, refs.map(({ name }) => name), numbers(refs.map(({ seq }) => seq))],
    );
  }
  if (entries.length > 0) await storeFacets(transaction, ws, entries);
  const stored = nodes.filter(({ level }) => level >= LOWEST_STORED_LEVEL);
  await transaction.query(
    `with nodes as (
       insert into tree_nodes select $1, level, index, decode(hash, 'hex') from unnest($5::integer[], $6::bigint[], $7::text[]) n (level, index, hash)
     )
     update workspaces set size = $2, peaks = $3, watermark = $4 where id = $1`,
    [
      ws,
      head.size,
      head.peaks,
      head.watermark,
      stored.map(({ level }) => level),
      stored.map(({ index }) => index),
      stored.map(({ hash }) => hash),
    ],
  );
}
