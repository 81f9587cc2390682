import fc, { type Arbitrary } from 'fast-check';

/* eslint-disable @typescript-eslint/no-explicit-any -- an OpenAPI document, as it was served */
type Schema = Record<string, any>;

/** What the right type, and the wrong ones, hold at their edges. */
const TEXTS = [
  '\0',
  '\ud800',
  '\'\\"%_',
  '__proto__',
  '../..',
  ' ',
  'é'.repeat(256),
  '(a:* & !',
  '{entity}',
  '-1',
  '9'.repeat(30),
];
const TIMES = [
  '2026-06-15T10:00:00Z',
  '0000-01-01T00:00:00+23:59',
  '9999-12-31T23:59:60.999999999-23:59',
  '0000-01-01',
];
const ODD = [
  ...TEXTS,
  ...TIMES,
  null,
  true,
  '',
  -1,
  0.5,
  2 ** 31,
  2 ** 53 - 1,
  1e308,
  [],
  [[null]],
  {},
  { constructor: {} },
];

/** Values that exist on the server, by the names of the fields that take them. */
export type Known = Record<string, unknown[]>;

function valid(schema: Schema, known: Known, mutate: boolean): Arbitrary<unknown> {
  const inner = (part: Schema, name = '') => valueOf(part, name, known, mutate);
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches) return fc.oneof(...branches.map((branch: Schema) => inner(branch)));
  if ('const' in schema || schema.enum) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (schema.format === 'date-time') return fc.constantFrom(...TIMES);
  if (schema.pattern) return fc.stringMatching(new RegExp(schema.pattern));
  switch (schema.type) {
    case 'string':
      return fc.oneof(
        fc.constantFrom('a', 'b'),
        fc.constantFrom(...TEXTS),
        fc.string({ unit: 'binary', minLength: 1 }),
      );
    case 'integer':
    case 'number':
      return fc.oneof(fc.nat(20), fc.constantFrom(schema.minimum ?? 0, schema.maximum ?? 2 ** 53 - 1));
    case 'boolean':
      return fc.boolean();
    case 'array':
      return fc.array(inner(schema.items ?? {}), { minLength: schema.minItems, maxLength: (schema.minItems ?? 0) + 2 });
    case 'object': {
      if (!schema.properties)
        return fc.dictionary(fc.constantFrom('a', ...TEXTS), inner(schema.additionalProperties ?? {}), { maxKeys: 2 });
      // With many optional fields, one that is wrong would refuse nearly every request.
      const fields = Object.entries<Schema>(schema.properties).map(([name, part]) => [
        name,
        schema.required?.includes(name)
          ? inner(part, name)
          : fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, inner(part, name)),
      ]);
      return fc.record(Object.fromEntries(fields));
    }
    default:
      return fc.oneof(fc.constantFrom(...ODD), fc.jsonValue({ maxDepth: 2 }));
  }
}

function valueOf(schema: Schema, name: string, known: Known, mutate: boolean): Arbitrary<unknown> {
  return fc.oneof(
    { weight: 4, arbitrary: valid(schema, known, mutate) },
    ...(known[name] ? [{ weight: 12, arbitrary: fc.constantFrom(...known[name]) }] : []),
    ...(mutate ? [fc.constantFrom(...ODD)] : []),
  );
}

const spelled = (value: unknown) =>
  encodeURIComponent(Buffer.from(typeof value === 'string' ? value : JSON.stringify(value)).toString());

/** Requests for one operation of an OpenAPI document: half by its schemas, and half with some values of any type. */
export function requestsFor(path: string, operation: Schema, known: Known): Arbitrary<{ url: string; body: unknown }> {
  const parameters = {
    type: 'object',
    properties: Object.fromEntries(operation.parameters.map(({ name, schema }: Schema) => [name, schema])),
    required: operation.parameters.filter(({ required }: Schema) => required).map(({ name }: Schema) => name),
  };
  const [content] = Object.values<Schema>(operation.requestBody?.content ?? {});
  const parts = (mutate: boolean) =>
    fc.tuple(
      valid(parameters, known, mutate),
      content ? valueOf(content.schema, '', known, mutate) : fc.constant(undefined),
    );
  return fc.oneof(parts(false), parts(true)).map(([given, body]) => {
    const values = Object.entries(given as object).filter(([, value]) => value !== undefined);
    const query = values
      .filter(([name]) => !path.includes(`{${name}}`))
      .map(([name, value]) => `${name}=${spelled(value)}`);
    const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => spelled((given as Schema)[name]));
    return { url: `${filled}?${query.join('&')}`, body };
  });
}
