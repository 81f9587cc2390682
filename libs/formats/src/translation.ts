import { type ItemInput, type Json, LIMITS, parseJson, unstorable } from '@readback/contracts';

/** A part of the input that should have become evidence and could not. */
export interface Unused {
  /** Its place in the input, in the input's own terms. */
  where: string;
  reason: string;
}

export interface Translation {
  items: ItemInput[];
  unused: Unused[];
  /** One name for each part that is no evidence by its nature, such as an image or a model's reasoning. */
  skipped: string[];
}

/** What a text spells if it is JSON that an event can hold, else the text. Any other value is kept. An item cannot hold a bare `null`. */
export function embeddedJson(value: Json | undefined): NonNullable<Json> | undefined {
  if (typeof value !== 'string') return value ?? undefined;
  try {
    const parsed = parseJson(value);
    return unstorable(parsed, LIMITS.eventDepth - 1) ? value : (parsed ?? undefined);
  } catch {
    return value;
  }
}

export const textOf = (value: Json | undefined): string | undefined =>
  typeof value === 'number' ? String(value) : typeof value === 'string' && value !== '' ? value : undefined;

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
