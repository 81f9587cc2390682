import { happenedAt, type Recorded } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { all, type Parameters } from '../schema/conditions';
import { numbers, textKey } from '../schema/keys';

/** The entries of one block share their rows in `facets`. It is stored, so it is part of the format. */
export const BLOCK_ENTRIES = 256;

const FIELDS = ['type', 'publisher', 'agent', 'scope_key'] as const;
type Field = (typeof FIELDS)[number];
/** Every block has this one, for a filter on time alone. */
const ANY = 0;

export type Facets = Partial<Record<Field, string>> & { from?: number; to?: number };

const keyOf = (field: Field, value: string): number => textKey(`${field}\0${value}`);

const blockOf = (seq: number): number => Math.floor(seq / BLOCK_ENTRIES);

interface Span {
  key: number;
  block: number;
  earliest: number;
  latest: number;
}

function spansOf(entries: Recorded[]): Span[] {
  const spans: Span[] = [];
  const open = new Map<Field | undefined, Map<string, Span>>();
  let block = -1;
  const note = (field: Field | undefined, value: string | undefined, time: number) => {
    if (value === undefined) return;
    const ofField = open.get(field) ?? open.set(field, new Map()).get(field)!;
    const span = ofField.get(value);
    if (span) {
      span.earliest = Math.min(span.earliest, time);
      span.latest = Math.max(span.latest, time);
    } else {
      spans.push({ key: field ? keyOf(field, value) : ANY, block, earliest: time, latest: time });
      ofField.set(value, spans.at(-1)!);
    }
  };
  for (const entry of entries) {
    if (blockOf(entry.seq) !== block) open.clear();
    block = blockOf(entry.seq);
    const time = happenedAt(entry);
    note(undefined, '', time);
    note('type', entry.event.type, time);
    note('publisher', entry.publisher, time);
    note('agent', entry.event.agent, time);
    note('scope_key', entry.event.scope_key, time);
  }
  return spans;
}

/** Notes in which blocks the entries' types, publishers, agents and scopes occur, and at what times. */
export function storeFacets(sql: Sql, ws: number, entries: Recorded[]): Promise<unknown> {
  const spans = spansOf(entries);
  const columns = (['key', 'block', 'earliest', 'latest'] as const).map((name) =>
    numbers(spans.map((span) => span[name])),
  );
  // Two values may share a key, and one statement may not update a row twice.
  return sql.query(
    `insert into facets (ws, key, block, earliest, latest)
       select $1, key, block, min(earliest), max(latest)
       from unnest($2::bigint[], $3::bigint[], $4::float8[], $5::float8[]) span (key, block, earliest, latest) group by key, block
       on conflict (ws, key, block) do update
       set earliest = least(facets.earliest, excluded.earliest), latest = greatest(facets.latest, excluded.latest)`,
    [ws, ...columns],
  );
}

/**
 * Selects the `block`s between two seqs that may hold an entry with all the facets, one at a time as they are read.
 * Each step leaps to the farthest of the facets' next blocks, so the rarest facet sets the cost whatever the
 * statistics say. Undefined if no facet is asked for.
 */
export function blocksWith(
  { bind, compare }: Parameters,
  ws: string,
  facets: Facets,
  [lowest, highest]: [number, number],
  direction: 'asc' | 'desc',
): string | undefined {
  const keys = FIELDS.flatMap((field) => (facets[field] === undefined ? [] : keyOf(field, facets[field])));
  if (keys.length === 0 && (facets.from ?? facets.to) === undefined) return undefined;
  if (keys.length === 0) keys.push(ANY);
  const [start, end, ahead, farthest, step] =
    direction === 'asc' ? [lowest, highest, '>=', 'max', '+'] : [highest, lowest, '<=', 'min', '-'];
  const conditions = all(
    `ws = ${ws} and key = wanted and block ${ahead} leap.next and ${bind(blockOf(end))} ${ahead} block`,
    compare('latest', '>=', facets.from),
    compare('earliest', '<=', facets.to),
  );
  return `(with recursive leap (block, next) as (
     select null::bigint, ${bind(blockOf(start))}::bigint
     union all select case when agreed then found end, found ${step} agreed::integer from leap, lateral (
       select ${farthest}(block) as found, min(block) = max(block) as agreed from unnest(${bind(numbers(keys))}::bigint[]) wanted,
         lateral (select block from facets where ${conditions} order by block ${direction} limit 1) nearest
       having count(*) = ${keys.length}
     ) step
   ) select block from leap where block is not null)`;
}
