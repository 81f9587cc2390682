import { z } from 'zod';
import { fitsIn, isObject, type Json, type JsonObject } from './json';
import { LIMITS } from './limits';
import { DURATION, timestampFault } from './time';

const CONTROL_CHARACTER = /\p{Cc}/u;

export const name = z
  .string()
  .min(1, 'must not be empty')
  .refine((text) => fitsIn(text, LIMITS.nameBytes), `must be at most ${LIMITS.nameBytes} bytes`)
  .refine((text) => !CONTROL_CHARACTER.test(text), 'must not contain control characters')
  .meta({ maxLength: LIMITS.nameBytes });

/** A name that may be sent as an integer. */
export const identifier = z.union([name, z.int().transform(String)]);

export const summary = z
  .string()
  .min(1, 'must not be empty')
  .refine((text) => fitsIn(text, LIMITS.summaryBytes), `must be at most ${LIMITS.summaryBytes} bytes`)
  .meta({ maxLength: LIMITS.summaryBytes });

/** YAML reads a field that was left empty as null. */
export const description = z
  .string()
  .nullable()
  .transform((text) => text ?? undefined)
  .optional();

export const hash = z.string().regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 in 64 lower-case hex digits');

export const timestamp = z
  .string()
  .check((context) => {
    const message = timestampFault(context.value);
    if (message) context.issues.push({ code: 'custom', message, input: context.value });
  })
  .meta({ format: 'date-time' });

export const duration = z.string().regex(DURATION, 'must be a duration such as 400ms, 30s, 5m, 24h or 7d');

// These two pass the parsed value through untouched: a copy would lose a member named __proto__.
export const json = z.custom<Json>((value) => value !== undefined && value !== null);
export const jsonObject = z.custom<JsonObject>(isObject, 'must be an object').meta({ type: 'object' });

const FULLY_CHECKED_ITEMS = 32;

/** A long list is cut after its first wrong item, since an issue for each of millions would take gigabytes. */
export const list = <S extends z.ZodArray<z.ZodType>>(schema: S) =>
  z.preprocess((items: z.input<S>) => {
    if (!Array.isArray(items) || items.length <= FULLY_CHECKED_ITEMS) return items;
    const wrong = items.findIndex((item) => !schema.element.safeParse(item).success);
    return wrong < 0 ? items : items.slice(0, wrong + 1);
  }, schema);
