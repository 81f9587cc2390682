import { type ControlInput, isObject } from '@readback/contracts';
import { parse, stringify } from 'yaml';

const FIELD_ORDER = [
  'id',
  'description',
  'selection',
  'capability',
  'name',
  'entity',
  'arguments',
  'action',
  'verification',
];

function rank(key: unknown): number {
  const at = FIELD_ORDER.indexOf(String(key));
  return at < 0 ? FIELD_ORDER.length : at;
}

/** The ledger keeps fields in alphabetical order; this puts them as people write them. */
export const yamlOf = (value: unknown): string =>
  stringify(value, { lineWidth: 0, sortMapEntries: (a, b) => rank(a.key) - rank(b.key) });

/** The controls of a definitions file's text. The server validates them. */
export function controlsFrom(text: string): ControlInput[] {
  const content: unknown = parse(text, { intAsBigInt: true, merge: true });
  if (content === null) return [];
  if (isObject(content) && Array.isArray(content.controls)) return content.controls as ControlInput[];
  throw new Error('expected "controls:" and a list of controls');
}
