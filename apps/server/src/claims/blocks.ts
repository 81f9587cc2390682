import { all, type Parameters } from '../schema/conditions';

/** The index `claims_happened` orders claims by time within blocks of this many bits of their position. */
const BLOCK_BITS = 24;

const blockOf = (pos: number) => Math.floor(pos / 2 ** BLOCK_BITS);

/**
 * Selects the blocks that hold a claim of a period, one at a time as they are read, from that of one position to that
 * of another. Each is the positions from `start` up to `stop`.
 */
export function blocksOfPeriod(
  { bind, compare }: Parameters,
  view: string,
  { from, to }: { from?: number; to?: number },
  [first, last]: [number, number],
): string {
  const held = all(
    `view = ${view} and pos >> ${BLOCK_BITS} = block`,
    compare('happened_at', '>=', from),
    compare('happened_at', '<=', to),
  );
  return `(select block << ${BLOCK_BITS} as start, (block + 1) << ${BLOCK_BITS} as stop
    from generate_series(${bind(blockOf(first))}::bigint, ${bind(blockOf(last))}::bigint, ${first <= last ? 1 : -1}) block,
      lateral (select from claims where ${held} order by happened_at limit 1) held offset 0)`;
}
