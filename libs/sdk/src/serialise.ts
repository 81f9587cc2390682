function jsonFormOf(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Error) return { name: value.name, message: value.message };
  return value;
}

/**
 * `JSON.stringify`, keeping what that refuses or silently empties: a bigint goes as its digits, NaN and the
 * infinities as their names, a Map as an object, a Set as an array, and an Error as its name and message.
 */
export const serialise = (value: unknown): string => JSON.stringify(value, jsonFormOf);
