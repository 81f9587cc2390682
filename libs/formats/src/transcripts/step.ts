import { isObject, type ItemInput, type Json, type JsonObject } from '@readback/contracts';
import { embeddedJson, textOf } from '../translation';

type Speaker = ItemInput<'turn'>['role'];
type Value = NonNullable<Json>;

/** One thing that happened in a conversation, in no vendor's terms. */
export type Step =
  | { kind: 'text'; role: Speaker; text: string }
  /** `alongside`: made together with a call that directly precedes it, though in another message. */
  | { kind: 'call'; id?: string; name: string; arguments?: Value; alongside?: true }
  | { kind: 'result'; id?: string; ok?: boolean; output?: Value }
  | { kind: 'skipped'; what: string; value: Json }
  | { kind: 'unreadable'; reason: string; value: Json };

/** Reads one message of a format. */
export type MessageReader = (message: JsonObject) => Step[];

export const skipped = (what: string, value: Json): Step => ({ kind: 'skipped', what, value });
export const unreadable = (reason: string, value: Json): Step => ({ kind: 'unreadable', reason, value });

export function call(id: Json | undefined, name: Json | undefined, input: Json | undefined, source: Json): Step {
  if (typeof name !== 'string' || name === '') return unreadable('a tool call has no name', source);
  return { kind: 'call', id: textOf(id), name, arguments: embeddedJson(input) };
}

function partText(part: Json): string | undefined {
  if (typeof part === 'string') return part;
  if (!isObject(part)) return undefined;
  const text = part.type === 'refusal' ? part.refusal : /^(input_|output_)?text$/.test(typeOf(part)) && part.text;
  return typeof text === 'string' ? text : undefined;
}

/** Content that is all text parts is their text; any other content is kept whole. */
export function result(id: Json | undefined, content: Json | undefined, ok?: boolean): Step {
  const parts = Array.isArray(content) ? content.map((part) => (isObject(part) ? partText(part) : undefined)) : [];
  const allText = parts.length > 0 && parts.every((text) => text !== undefined);
  return { kind: 'result', id: textOf(id), ok, output: embeddedJson(allText ? parts.join('\n') : content) };
}

export const typeOf = (value: Json): string => (isObject(value) && textOf(value.type)) || '';
export const roleOf = (message: JsonObject): string => textOf(message.role)?.toLowerCase() ?? '';
export const okUnless = (failed: Json | undefined): boolean | undefined =>
  typeof failed === 'boolean' ? !failed : undefined;

const SPEAKERS: readonly string[] = ['user', 'assistant', 'system', 'developer'] satisfies Speaker[];
const MEDIA = /^(input_|output_)?(image|image_url|audio|file|document|search_result|container_upload)$/;
const REASONING = /^(redacted_)?(thinking|reasoning)$/;

/** A message's content: a text or a list of parts. `readPart` is offered each part that is not text. */
export function content(message: JsonObject, readPart?: (part: JsonObject) => Step | undefined): Step[] {
  const role = roleOf(message);
  if (!SPEAKERS.includes(role)) return [unreadable(role ? `unknown role "${role}"` : 'a message has no role', message)];
  const steps: Step[] = [];
  let lastCharacter = '';
  for (const part of [message.content ?? []].flat()) {
    const text = partText(part);
    const last = steps.at(-1);
    if (text === undefined) steps.push((isObject(part) && readPart?.(part)) || otherPart(part));
    // A sentence with a citation in it arrives as several parts.
    else if (last?.kind === 'text')
      last.text += /\s/.test(lastCharacter) || /^[\s.,;:!?]/.test(text) ? text : `\n${text}`;
    else if (text !== '') steps.push({ kind: 'text', role: role as Speaker, text });
    lastCharacter = text?.at(-1) ?? '\n';
  }
  return steps;
}

export function otherPart(part: Json): Step {
  const type = typeOf(part);
  if (REASONING.test(type)) return skipped('reasoning', part);
  if (MEDIA.test(type)) return skipped('attachment', part);
  return unreadable(type ? `unknown type "${type}"` : 'content that is neither text nor a typed part', part);
}
