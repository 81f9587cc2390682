import { isObject, type Json, type JsonObject, type PacketRerun } from '@readback/contracts';
import type { Measured } from './assemble';

/** A sum of fractions depends, in its last digits, on the order in which the source meets the rows. */
const TOLERANCE = 1e-10;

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

const same = (a: Json, b: Json): boolean =>
  typeof a === 'number' && typeof b === 'number' && !(Number.isInteger(a) && Number.isInteger(b))
    ? Math.abs(a - b) <= TOLERANCE * Math.max(Math.abs(a), Math.abs(b))
    : a === b;

function between(path: string, original: Json, rerun: Json): PacketRerun['differences'] {
  if (!isObject(original) || !isObject(rerun)) return same(original, rerun) ? [] : [{ path, original, rerun }];
  return [...new Set([...Object.keys(rerun), ...Object.keys(original)])].flatMap((key) =>
    between(path && !key.startsWith('[') ? `${path}.${key}` : path + key, original[key] ?? null, rerun[key] ?? null),
  );
}

/** Each figure in which a rerun departs from its packet. */
export const differences = (original: Measured, rerun: Measured): PacketRerun['differences'] =>
  between('', figuresOf(original), figuresOf(rerun));
