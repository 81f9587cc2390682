import { z } from 'zod';
import { code, codes, table } from './markdown';

export type Schema = z.core.JSONSchema.JSONSchema;

const KNOWN_PATTERNS: [RegExp, string][] = [
  [/^\^\[0-9a-f\]\{64\}\$$/, 'SHA-256'],
  [/ms\|/, 'duration'],
];

export const schemaOf = (schema: z.ZodType): Schema => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

const asSchema = (value: unknown): Schema => (typeof value === 'object' && value ? (value as Schema) : {});
export const choicesOf = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(choicesOf) ?? [schema];
export const membersOf = ({ properties = {} }: Schema): [string, Schema][] =>
  Object.entries(properties).map(([name, member]) => [name, asSchema(member)]);

/** The schema of each item of a list, or of each value of a map. */
export const elementOf = (schema: Schema): Schema => asSchema(schema.items ?? schema.additionalProperties);

function oneType(schema: Schema): string {
  if (schema.const !== undefined) return code(schema.const);
  if (schema.enum) return codes(schema.enum);
  if (schema.format === 'date-time') return 'time';
  if (schema.type === 'array') return `list of ${typeOf(elementOf(schema))}`;
  const names = Object.keys(schema.properties ?? {});
  if (names.length > 0) return code(`{${names.join(', ')}}`);
  return (
    KNOWN_PATTERNS.find(([pattern]) => pattern.test(schema.pattern ?? ''))?.[1] ??
    [schema.type ?? 'JSON'].flat().join(' or ')
  );
}

export const typeOf = (schema: Schema): string => [...new Set(choicesOf(schema).map(oneType))].join(' or ');

/** A table of an object's members. */
export function fieldTable(schema: Schema, isShown: (name: string) => boolean = () => true, title = 'Field'): string {
  const rows = membersOf(schema)
    .filter(([name]) => isShown(name))
    .map(([name, member]) => [
      code(name),
      typeOf(member),
      schema.required?.includes(name) ? 'required' : member.default === undefined ? '' : code(member.default),
      member.description ?? '',
    ]);
  return table([title, 'Type', 'Default', 'Meaning'], rows);
}

/** The members that every one of the objects has, in the same form. */
export function sharedBy([first = {}, ...others]: Schema[]): string[] {
  const formIn = (schema: Schema, name: string) => JSON.stringify(schema.properties?.[name]);
  return Object.keys(first.properties ?? {}).filter((name) =>
    others.every((other) => formIn(other, name) === formIn(first, name)),
  );
}
