import { ref, type Recorded } from '@readback/domain';
import { all, type Parameters, passes } from '../schema/conditions';
import { idempotencyKey, runKey, textKey } from '../schema/keys';
import { BLOCK_ENTRIES, blocksWith, type Facets } from './facets';
import { ENTRY_COLUMNS, entryAt } from './rows';

export interface EntryFilter extends Facets {
  run?: string;
  provider_id?: string;
  /** Only with `publisher`. */
  idempotency_key?: string;
  /** The seqs lie between these two. */
  after?: number;
  before: number;
  order: 'oldest' | 'newest';
  limit?: number;
}

/** Selects the ENTRY_COLUMNS of the entries that may pass a filter: `fits` decides. `also` is a condition on `e`. */
export function filterStatement(parameters: Parameters, workspace: number, filter: EntryFilter, also?: string): string {
  const { bind, compare, keyed } = parameters;
  const { run, provider_id, idempotency_key, publisher, after = -1, before } = filter;
  const [ws, limit] = [bind(workspace), bind(filter.limit ?? null)];
  const direction = filter.order === 'oldest' ? 'asc' : 'desc';
  const conditions = all(
    compare('e.type', '=', filter.type),
    compare('e.publisher', '=', publisher),
    keyed('e.run_key', run, runKey),
    keyed('e.scope_key', filter.scope_key, textKey),
    keyed('e.agent_key', filter.agent, textKey),
    keyed('e.idempotency_key', idempotency_key, (key) => idempotencyKey(workspace, publisher!, key)),
    compare('e.happened_at', '>=', filter.from),
    compare('e.happened_at', '<=', filter.to),
    also,
  );
  const [above, below] = [`${bind(after)}::bigint`, `${bind(before)}::bigint`];
  const page = (from: string, lead: string, lowest = `${above} + 1`, end = below) =>
    `select ${ENTRY_COLUMNS} from ${from} ${lead}.ws = ${ws} and ${lead}.seq >= ${lowest} and ${lead}.seq < ${end} and ${conditions}
     order by ${lead}.seq ${direction} limit ${limit}`;

  if (provider_id !== undefined)
    return page(`refs r, ${entryAt('r.ws', 'r.seq')} where r.ref = ${bind(ref.providerId(provider_id))} and`, 'r');
  const blocks =
    (run ?? idempotency_key) === undefined && blocksWith(parameters, ws, filter, [after + 1, before - 1], direction);
  if (!blocks) return page('entries e where', 'e');
  const start = `b.block * ${BLOCK_ENTRIES}`;
  const [lowest, end] = [`greatest(${above} + 1, ${start})`, `least(${below}, ${start} + ${BLOCK_ENTRIES})`];
  // A lateral join keeps the order of its blocks. Sorting its rows might read them all.
  return `select e.* from ${blocks} b, lateral (${page('entries e where', 'e', lowest, end)}) e limit ${limit}`;
}

/** Settles what the index keys only narrowed. */
export const fits = ({ event }: Recorded, filter: Omit<EntryFilter, 'before' | 'order'>): boolean =>
  passes(event.run, filter.run) &&
  passes(event.scope_key, filter.scope_key) &&
  passes(event.agent, filter.agent) &&
  passes(event.idempotency_key, filter.idempotency_key);
