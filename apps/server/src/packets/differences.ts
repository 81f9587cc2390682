import { isObject, type Json, type JsonObject, type PacketRerun } from '@readback/contracts';
import type { Measured } from './assemble';

/** A floating-point sum depends, in its last digits, on the order in which the source meets the rows. */
const FLOAT_TOLERANCE = 1e-10;

const keyed = <T>(items: T[], keyOf: (item: T) => string) =>
  Object.fromEntries(items.map((item) => [`[${keyOf(item)}]`, item]));
const measuredOf = <T extends { change: unknown }>({ change, ...measured }: T) => measured;

/** What the source's rows decide. A change follows from its values, and examples prove nothing. */
const figuresOf = (packet: Measured): JsonObject => ({
  observation: measuredOf(packet.observation),
  baseline_definition: { windows: keyed(packet.baseline_definition.windows, ({ start }) => start) },
  calculation: packet.calculation,
  ingest_watermarks: keyed(packet.ingest_watermarks, ({ name }) => name),
  segment_breakdown: keyed(
    packet.segment_breakdown.map(measuredOf),
    ({ segment, value }) => `${segment}=${JSON.stringify(value)}`,
  ),
  counterchecks: keyed(packet.counterchecks.map(measuredOf), ({ metric }) => metric),
});

function same(a: Json, b: Json, tolerance: number): boolean {
  if (typeof a !== 'number' || typeof b !== 'number' || (Number.isSafeInteger(a) && Number.isSafeInteger(b)))
    return a === b;
  return Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b));
}

/** Each figure in which a rerun departs from its packet. */
export function differences(packet: Measured, again: Measured): PacketRerun['differences'] {
  const tolerance = packet.calculation.floating_point ? FLOAT_TOLERANCE : 0;
  const between = (path: string, original: Json, rerun: Json): PacketRerun['differences'] => {
    if (!isObject(original) || !isObject(rerun))
      return same(original, rerun, tolerance) ? [] : [{ path, original, rerun }];
    return [...new Set([...Object.keys(rerun), ...Object.keys(original)])].flatMap((key) =>
      between(path && !key.startsWith('[') ? `${path}.${key}` : path + key, original[key] ?? null, rerun[key] ?? null),
    );
  };
  return between('', figuresOf(packet), figuresOf(again));
}
