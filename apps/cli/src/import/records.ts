import { isObject, type Json, type JsonObject } from '@readback/contracts';
import { type Conversation, isOtlpRequest, readConversation, type TranscriptFormat } from '@readback/formats';
import type { Located } from '../input/read-json';

export type JsonRecord = { where: string; offset: number } & (
  { kind: 'conversation'; conversation: Conversation } | { kind: 'traces'; request: Json } | { kind: 'unknown' }
);

const fieldsOf = (value: Json): JsonObject => (isObject(value) ? value : {});

function threadOf({ value }: Located): string {
  const { conversation_id, session_id, thread_id } = fieldsOf(value);
  return JSON.stringify(conversation_id ?? session_id ?? thread_id ?? null);
}

/**
 * The conversations and trace requests among a file's values. Messages that stand alone make a conversation with the
 * others of their array or, in JSON Lines, of their file; those that name different conversations stay apart.
 */
export async function* records(
  values: AsyncIterable<Located>,
  file: string,
  format?: TranscriptFormat | 'otlp',
): AsyncGenerator<JsonRecord, void> {
  const placeOf = ({ line, index, offset }: Located) => ({
    where: `${file}:${line}${index === undefined ? '' : `, element ${index + 1}`}`,
    offset,
  });
  const read = (value: Json, usual?: TranscriptFormat) =>
    format === 'otlp' ? undefined : readConversation(value, format ?? usual);

  function* gathered(loose: Map<string, Located[]>): Generator<JsonRecord> {
    for (const parts of loose.values()) {
      const conversation = read(parts.map(({ value }) => value));
      const place = { where: `${file}:${parts[0]!.line}`, offset: parts.at(-1)!.offset };
      if (conversation) yield { ...place, kind: 'conversation', conversation };
      else for (const part of parts) yield { ...placeOf(part), kind: 'unknown' };
    }
    loose.clear();
  }

  const lines = new Map<string, Located[]>();
  const elements = new Map<string, Located[]>();
  let document = 0;
  for await (const located of values) {
    if (located.document !== document) yield* gathered(elements);
    document = located.document;
    const { value } = located;
    const place = placeOf(located);
    const { simulations } = fieldsOf(value);
    const conversation = read(value);
    if (conversation) yield { ...place, kind: 'conversation', conversation };
    else if (isOtlpRequest(value) && (format ?? 'otlp') === 'otlp') yield { ...place, kind: 'traces', request: value };
    else if (Array.isArray(simulations)) {
      for (const [at, simulation] of simulations.entries()) {
        const inner = { ...place, where: `${place.where}, simulation ${at + 1}` };
        const conversation = read(simulation, 'tau2');
        yield conversation ? { ...inner, kind: 'conversation', conversation } : { ...inner, kind: 'unknown' };
      }
    } else {
      const loose = located.index === undefined ? lines : elements;
      const thread = threadOf(located);
      if (!loose.has(thread)) loose.set(thread, []);
      loose.get(thread)!.push(located);
    }
  }
  yield* gathered(elements);
  yield* gathered(lines);
}
