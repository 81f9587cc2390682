import { isObject, type Json, ReadbackError } from '@readback/contracts';
import { cloudEventItems, type MessageHeaders, structuredCloudEventItems } from '@readback/formats';
import { decodeText } from '../http/body';
import { type Envelope, envelopeOf, parseEnvelope } from './envelope';

type Arrived = Envelope['items'][number];

const isCloudEvent = (item: Arrived): boolean => isObject(item) && Object.hasOwn(item, 'specversion');

function opened(item: Arrived): Arrived[] {
  try {
    return isCloudEvent(item) ? structuredCloudEventItems(item as Json)! : [item];
  } catch (error) {
    if (error instanceof ReadbackError) return [error];
    throw error;
  }
}

/** The items of an HTTP request or a Kafka record: plain ones, or CloudEvents by their headers or their shape. */
export function envelopeOfMessage(headers: MessageHeaders, body: Uint8Array): Envelope {
  const marked = cloudEventItems(headers, body);
  if (marked) return envelopeOf(marked);
  const envelope = parseEnvelope(decodeText(body), String(headers['content-type'] ?? ''));
  if (!envelope.items.some(isCloudEvent)) return envelope;
  return { ...envelope, ...envelopeOf(envelope.items.flatMap(opened) as Json[]) };
}
