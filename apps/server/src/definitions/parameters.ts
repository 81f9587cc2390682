import {
  instantOf,
  isoTime,
  type Measurement,
  type ParameterDefinition,
  timestamp,
  type TemplateDefinition,
} from '@readback/contracts';
import { z } from 'zod';

export type Values = Measurement['query']['parameters'];

const WINDOW: Record<string, ParameterDefinition> = {
  window_start: { type: 'timestamp', description: 'Inclusive.' },
  window_end: { type: 'timestamp', description: 'Exclusive.' },
};

/** What every query may use without declaring it. */
export const IMPLICIT = ['cutoff', ...Object.keys(WINDOW)];

export const SQL_TYPES: Record<ParameterDefinition['type'], string> = {
  string: 'text',
  integer: 'bigint',
  number: 'numeric',
  boolean: 'boolean',
  timestamp: 'timestamptz',
  date: 'date',
};

// A number may come as the text that spells it: from a command line, or because a double cannot hold it.
const spelt = (pattern: RegExp, message: string) => z.string(message).regex(pattern, message);
const TYPES: Record<ParameterDefinition['type'], z.ZodType<string | number | boolean>> = {
  string: z
    .string()
    .max(4_096)
    .regex(/^[^\0\p{Cs}]*$/u, 'must not hold a NUL or half a surrogate pair'),
  integer: z.union([
    spelt(/^-?\d{1,19}$/, 'must be a whole number').transform((text) => (Number.isSafeInteger(+text) ? +text : text)),
    z.number().refine(Number.isSafeInteger, 'must be a whole number'),
  ]),
  number: z.union([
    spelt(/^-?\d+(\.\d+)?$/, 'must be a number')
      .transform(Number)
      .pipe(z.number()),
    z.number(),
  ]),
  boolean: z.union([
    z.boolean(),
    spelt(/^(true|false)$/, 'must be true or false').transform((text) => text === 'true'),
  ]),
  timestamp: timestamp.transform((text) => isoTime(instantOf(text))),
  date: z.iso.date('must be a date such as 2026-06-15'),
};

/** Reads one value in its normal form. */
export function valueSchema({ type, enum: choices }: ParameterDefinition): z.ZodType<string | number | boolean> {
  const allowed = choices?.map((choice) => TYPES[type].safeParse(choice).data);
  return TYPES[type].refine((value) => allowed?.includes(value) ?? true, `must be one of ${choices?.join(', ')}`);
}

export const parametersOf = ({ parameters }: TemplateDefinition): Record<string, ParameterDefinition> => ({
  ...WINDOW,
  ...parameters,
});

/** Reads a request's parameters, and fills in the defaults. */
export function valuesSchema(template: TemplateDefinition): z.ZodType<Values> {
  const fields = Object.entries(parametersOf(template)).map(([name, parameter]) => {
    const given = valueSchema(parameter);
    const schema = parameter.optional ? given.nullable() : given;
    return [name, z.preprocess((value) => value ?? parameter.default ?? null, schema)] as const;
  });
  return z.strictObject(Object.fromEntries(fields));
}
