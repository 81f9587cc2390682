import { isObject, type Json, LIMITS, name, ReadbackError, validate } from '@readback/contracts';
import { z } from 'zod';
import { decodeJson } from '../http/body';

/** Items as they arrived. One that could not even be parsed is its error. */
export interface Envelope {
  agent?: string;
  items: (Json | ReadbackError)[];
}

const batch = z.strictObject({ agent: name.nullish(), items: z.custom<Json[]>(Array.isArray, 'must be a list') });

function bounded(envelope: Envelope): Envelope {
  if (envelope.items.length <= LIMITS.requestItems) return envelope;
  throw new ReadbackError('too_large', `a request may have at most ${LIMITS.requestItems} items`);
}

/** A batch, a bare array or one item. */
export function envelopeOf(value: Json): Envelope {
  if (Array.isArray(value)) return bounded({ items: value });
  if (!isObject(value))
    throw new ReadbackError('invalid_request', 'the body must be a batch, a list of items or one item');
  if (!Object.hasOwn(value, 'items')) return { items: [value] };
  const { agent, items } = validate(batch, value);
  return bounded({ agent: agent ?? undefined, items });
}

function attempt(text: string): Json | ReadbackError {
  try {
    return decodeJson(text);
  } catch (error) {
    return error as ReadbackError;
  }
}

/** The text of a JSON document or of JSON Lines, in which a bad line spoils only itself. */
export function parseEnvelope(text: string, mediaType = ''): Envelope {
  const whole = attempt(text);
  if (!(whole instanceof ReadbackError)) return envelopeOf(whole);
  const lines: string[] = [];
  for (const [line] of text.matchAll(/\S[^\r\n]*/g)) if (lines.push(line) > LIMITS.requestItems) break;
  if (!/ndjson|jsonl|json-?lines/i.test(mediaType) && !(lines.length > 1 && isItem(attempt(lines[0]!)))) throw whole;
  return { items: bounded({ items: lines }).items.map((line) => attempt(line as string)) };
}

const isItem = (value: Json | ReadbackError) => !(value instanceof ReadbackError) && isObject(value);
