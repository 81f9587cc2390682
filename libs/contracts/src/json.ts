export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

// The digits come first, and are spelled out, so that the search can skip ahead.
const MAY_HOLD_UNSAFE_INTEGER = new RegExp(`${'\\d'.repeat(16)}(?<=(?:^|[:,[\\s])-?\\d{16})`);
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

/** `JSON.parse`, except that an integer which a double cannot hold becomes the string of its digits. */
export function parseJson(text: string): Json {
  const value = JSON.parse(text) as Json;
  if (!MAY_HOLD_UNSAFE_INTEGER.test(text)) return value;
  let inString = false;
  const quoted = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    return !inString && /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  });
  return JSON.parse(quoted) as Json;
}

/** Why a parsed value cannot be stored as it was sent, if it cannot. */
export function unstorable(value: unknown, maxDepth: number, depth = 1): string | undefined {
  if (typeof value === 'number' && !Number.isFinite(value)) return 'holds a number too large for a double';
  if (typeof value !== 'object' || value === null) return undefined;
  if (depth > maxDepth) return `is nested more than ${maxDepth} deep`;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    const cause = unstorable(member, maxDepth, depth + 1);
    if (cause) return cause;
  }
  return undefined;
}

const encoder = new TextEncoder();

/** Whether a text takes at most `bytes` in UTF-8. */
export const fitsIn = (text: string, bytes: number): boolean =>
  text.length * 3 <= bytes || (text.length <= bytes && encoder.encode(text).length <= bytes);
