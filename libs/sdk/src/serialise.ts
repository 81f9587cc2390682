function jsonFormOf(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // Looked at before its own toJSON: that of an HTTP client's error lists the request's credentials.
  const original = this[key];
  if (original instanceof Error) return { name: original.name, message: original.message };
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return value;
}

/**
 * `JSON.stringify`, keeping what that refuses or silently empties: a bigint goes as its digits, NaN and the
 * infinities as their names, a Map as an object, a Set as an array, and an Error as its name and message.
 */
export const serialise = (value: unknown): string => JSON.stringify(value, jsonFormOf);
