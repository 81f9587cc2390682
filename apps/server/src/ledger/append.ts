import { happenedAt, ref, refsOf, runOf, type Sequenced, type Stored } from '@readback/domain';
import { COPY_NULL, copyField, type Copying, copyInto, type Transaction } from '@readback/platform';
import { idempotencyKey, idKey, numbers, repeating, runKey, textKey } from '../schema/keys';

/** The tree's nodes are stored from this level up. A lower one is recomputed from at most 16 leaves. */
export const LOWEST_STORED_LEVEL = 4;

const ENTRIES =
  'entries (ws, seq, recorded_at, happened_at, id_key, idempotency_key, run_key, scope_key, agent_key, id, type, publisher, role, event)';

const PART_LENGTH = 64 * 1024;

function* rowsOf(ws: number, entries: Stored[]): Generator<string> {
  const [ofRun, ofScope, ofAgent] = [repeating(runKey), repeating(textKey), repeating(textKey)];
  let rows = '';
  for (const entry of entries) {
    const { seq, recordedAt, id, publisher, role, event, text } = entry;
    const key = event.idempotency_key === undefined ? COPY_NULL : idempotencyKey(ws, publisher, event.idempotency_key);
    const keys = `${idKey(id)}\t${key}\t${ofRun(runOf(entry)) ?? COPY_NULL}\t${ofScope(event.scope_key) ?? COPY_NULL}\t${ofAgent(event.agent) ?? COPY_NULL}`;
    rows += `${ws}\t${seq}\t${recordedAt}\t${happenedAt(entry)}\t${keys}\t\\\\x${id}\t${event.type}\t${copyField(publisher)}\t${role}\t${copyField(text)}\n`;
    if (rows.length < PART_LENGTH) continue;
    yield rows;
    rows = '';
  }
  if (rows !== '') yield rows;
}

export const copyEntries = ({ client }: Transaction, ws: number, entries: Stored[]): Copying =>
  copyInto(client, ENTRIES, rowsOf(ws, entries));

/** How many aliases the workspace has whose id is the SQL expression `ws`. */
export const aliasCount = (ws: string): string =>
  `coalesce((select number + 1 from aliases where ws = ${ws} order by number desc limit 1), 0)`;

/** No entry records an alias, so each new one gets a number by which the archive finds it. Runs before its ref is stored. */
async function numberAliases(transaction: Transaction, ws: number, aliases: Sequenced['aliases']): Promise<void> {
  const distinct = [...new Map(aliases.map((alias) => [`${alias.id} ${alias.seq}`, alias])).values()];
  await transaction.query(
    `insert into aliases (ws, number, id, seq)
     select $1, ${aliasCount('$1')} + row_number() over (order by a.place) - 1, decode(a.id, 'hex'), a.seq
     from unnest($2::text[], $3::bigint[]) with ordinality a (id, seq, place)
     where not exists (select from refs where ws = $1 and ref = $4 || a.id and seq = a.seq offset 0)`,
    [ws, distinct.map(({ id }) => id), numbers(distinct.map(({ seq }) => seq)), ref.fate('')],
  );
}

/** Stores what goes with new entries: their refs, the tree's nodes and the ledger's new end. */
export async function extendLedger(
  transaction: Transaction,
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
