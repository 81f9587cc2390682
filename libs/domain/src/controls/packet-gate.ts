import { type JsonObject, measurement, type Measurement } from '@readback/contracts';
import type { Path } from './paths';

interface Schema {
  shape?: Record<string, Schema>;
}

/** Examples are no proof, and a version names its definition's text, so a gate reads neither. */
const gated = measurement.omit({ definitions: true, drilldown_examples: true }) as Schema;

/** What the variable `packet` holds. */
export const gatedPart = (packet: Measurement): JsonObject =>
  Object.fromEntries(
    Object.entries(packet).filter(([field, value]) => Object.hasOwn(gated.shape!, field) && value !== undefined),
  );

/** Why no packet can have the field that an expression reads, if none can. */
export function unknownField([root, ...fields]: Path): string | undefined {
  if (root !== 'packet') return undefined;
  let { shape } = gated;
  for (const [at, field] of fields.entries()) {
    if (!shape) break;
    if (!Object.hasOwn(shape, field))
      return `${[root, ...fields.slice(0, at)].join('.')} has no field ${field}: use ${Object.keys(shape).join(', ')}`;
    shape = shape[field]!.shape;
  }
  return undefined;
}
