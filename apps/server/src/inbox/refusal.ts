import { fitsIn, isObject, type Json, LIMITS, name, unstorable } from '@readback/contracts';
import { type Draft, type Objection, platformDraft, type Publisher } from '@readback/domain';
import { isUtf8 } from 'node:buffer';

const MESSAGE_LENGTH = 2_000;

export interface Place {
  topic: string;
  partition: number;
  offset: string;
}

/** A record that holds no items, as a refusal can keep it. */
export const contentOf = (value: Buffer): Json =>
  isUtf8(value) ? value.toString() : { base64: value.toString('base64') };

/**
 * The entry that a bad record, or a bad item of it, leaves. It depends on nothing but the record, so a redelivery is a
 * duplicate. Content that no event could hold is left to be read at its place in the topic.
 */
export function refusalAt(
  record: Place,
  { workspace, publisher, role }: Publisher,
  { code, message }: Objection,
  refused?: { content: Json; id?: string },
): Draft {
  const content = refused?.content;
  const field = (key: string) => (isObject(content) ? name.safeParse(content[key]).data : undefined);
  const isKept = !unstorable(content, LIMITS.eventDepth) && fitsIn(JSON.stringify(content ?? null), LIMITS.eventBytes);
  return platformDraft(workspace, {
    type: 'refusal',
    run: field('run'),
    agent: field('agent'),
    scope_key: field('scope_key'),
    code,
    rule: { id: code, text: message.slice(0, MESSAGE_LENGTH) },
    by: { publisher, role },
    refused_id: refused?.id,
    refused: isKept ? content : undefined,
    record,
  });
}
