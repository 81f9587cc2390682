import { isObject, type Json, type JsonObject } from '@readback/contracts';
import { canonical } from '@readback/proof';
import type { Path } from './paths';

/** `12.50` spells 12.5, as a SQL numeric does; `007` and `1e3` are names, not spellings. */
function spelling(text: string): string {
  if (!/^-?\d{1,30}\.\d{1,30}$/.test(text)) return text;
  const trimmed = text.replace(/\.?0+$/, '');
  // JavaScript spells a number below 0.000001 with an exponent.
  return /^-?0\.0{6,}\d{1,15}$/.test(trimmed) ? String(Number(trimmed)) : trimmed;
}

/** Equal scalars have equal keys. */
export const scalarKey = (value: Json | undefined): string | undefined =>
  typeof value === 'string'
    ? spelling(value)
    : typeof value === 'number' || typeof value === 'boolean'
      ? String(value)
      : undefined;

function equal(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (typeof a === 'number' && typeof b === 'string') return String(a) === spelling(b);
  if (typeof a === 'string' && typeof b === 'number') return equal(b, a);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => equal(item, b[at]!));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equal(a[key]!, b[key]!));
}

export interface Difference {
  path: Path;
  expected: Json;
  /** Undefined when the field is not there. */
  actual: Json | undefined;
}

/** Where a value departs from a pattern: objects are matched by the keys they name, all else by equality. */
export function differences(pattern: JsonObject, value: Json | undefined, path: Path = []): Difference[] {
  const found: Difference[] = [];
  for (const key of Object.keys(pattern).sort()) {
    const expected = pattern[key]!;
    const actual = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    if (isObject(expected) && (isObject(actual) || Object.keys(expected).length > 0)) {
      for (const inner of differences(expected, actual, [...path, key])) found.push(inner);
    } else if (actual === undefined || !equal(expected, actual)) {
      found.push({ path: [...path, key], expected, actual });
    }
  }
  return found;
}

/** True, false, or neither: with the cause when it is not true. */
export type Verdict = { holds: true } | { holds: false | undefined; why: string };
export const HOLDS: Verdict = { holds: true };

const SHOWN_LENGTH = 200;
const SHOWN_DIFFERENCES = 4;

/** A value as it appears in a message. */
export function show(value: Json): string {
  const text = typeof value === 'string' ? value : canonical(value);
  return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
}

function describe({ path, expected, actual }: Difference): string {
  const field = show(path.join('.'));
  if (actual === undefined) return `${field} is not there`;
  const shown = show(actual) === show(expected) ? (value: Json) => show(canonical(value)) : show;
  return `${field} is ${shown(actual)}, expected ${shown(expected)}`;
}

export const describeAll = (found: Difference[]): string => found.slice(0, SHOWN_DIFFERENCES).map(describe).join('; ');

/** A field with another value refutes the pattern. A field that is not there decides nothing. */
export function meets(pattern: JsonObject, value: Json | undefined): Verdict {
  const found = differences(pattern, value);
  if (found.length === 0) return HOLDS;
  const others = found.filter((difference) => difference.actual !== undefined);
  return others.length > 0 ? { holds: false, why: describeAll(others) } : { holds: undefined, why: describeAll(found) };
}

export const both = (a: Verdict, b: Verdict): Verdict => (a.holds === false ? a : b.holds === false || a.holds ? b : a);
