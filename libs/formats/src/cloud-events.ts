import { isObject, type Json, type JsonObject, messageOf, parseJson, ReadbackError } from '@readback/contracts';
import { canonical, sha256 } from '@readback/proof';
import { textOf } from './translation';

/** The headers of an HTTP request or a Kafka record. */
export type MessageHeaders = Record<string, string | Uint8Array | (string | Uint8Array)[] | undefined>;

const JSON_TYPE = /^[\w.+-]+\/([\w.-]+\+)?json\s*(;|$)/i;
const STRUCTURED = /^application\/cloudevents(-batch)?([+;\s]|$)/i;
const utf8 = new TextDecoder('utf-8', { fatal: true });

const refuse = (cause: string) => new ReadbackError('invalid_request', `CloudEvent: ${cause}`);

function jsonOf(bytes: Uint8Array, what: string): Json {
  try {
    return parseJson(utf8.decode(bytes));
  } catch (cause) {
    throw new ReadbackError('invalid_json', `CloudEvent: ${what} is not JSON in UTF-8: ${messageOf(cause)}`, { cause });
  }
}

function requireJson(mediaType: Json | undefined): void {
  if (mediaType === undefined || mediaType === null || JSON_TYPE.test(textOf(mediaType) ?? '')) return;
  throw new ReadbackError('unsupported_media_type', `CloudEvent: must be JSON, not ${JSON.stringify(mediaType)}`);
}

/** The items of one item, a list of them, or `{agent?, items}`, each with the batch's agent. */
function itemsIn(data: Json): Json[] {
  if (!isObject(data) || !Array.isArray(data.items)) return Array.isArray(data) ? data : [data];
  const { items, agent, ...rest } = data;
  if (Object.keys(rest).length > 0) throw refuse(`data.${Object.keys(rest)[0]}: unknown field of a batch`);
  return items.map((item) => (isObject(item) && agent ? { ...item, agent: item.agent ?? agent } : item));
}

function itemsOf(attributes: JsonObject, data: () => Json): Json[] {
  if (attributes.specversion !== '1.0') throw refuse('specversion must be "1.0"');
  for (const key of ['id', 'source', 'type']) if (!textOf(attributes[key])) throw refuse(`${key}: required`);
  requireJson(attributes.datacontenttype);
  // The specification makes `source` and `id` together an event's identity.
  const identity = sha256(canonical([textOf(attributes.source), textOf(attributes.id)]));
  return itemsIn(data()).map((item, at) =>
    isObject(item)
      ? {
          ...item,
          event_ts: item.event_ts ?? (item.undated ? null : attributes.time) ?? null,
          idempotency_key: item.idempotency_key ?? `ce:${identity}:${at}`,
        }
      : item,
  );
}

function structured(event: Json): Json[] {
  if (!isObject(event)) throw refuse('must be a JSON object');
  const { data, data_base64: encoded } = event;
  return itemsOf(event, () => {
    if (typeof encoded === 'string' && (data ?? null) !== null) throw refuse('has both data and data_base64');
    if (typeof encoded === 'string') return jsonOf(Buffer.from(encoded, 'base64'), 'data_base64');
    if (data === undefined || data === null) throw refuse('has no data');
    return data;
  });
}

/**
 * The items of a parsed body that is a structured CloudEvent, or a batch of them, by its shape alone: producers such as
 * kcat often set no content type. Undefined if it is something else.
 */
export function structuredCloudEventItems(body: Json): Json[] | undefined {
  const events = Array.isArray(body) ? body : [body];
  return isObject(events[0]) && 'specversion' in events[0] ? events.flatMap(structured) : undefined;
}

function httpValue(text: string): string {
  try {
    return decodeURIComponent(text.replace(/^"(.*)"$/, (_, quoted: string) => quoted.replace(/\\(.)/g, '$1')));
  } catch {
    throw refuse(`the header value ${JSON.stringify(text)} is not percent-encoded UTF-8`);
  }
}

/**
 * The items, not yet validated, of a message that its headers mark as a CloudEvent: structured, batched or binary, in
 * the HTTP or the Kafka binding. Undefined if they do not. An item without its own `event_ts` and `idempotency_key`
 * takes them from the envelope. Throws a ReadbackError for a bad envelope.
 */
export function cloudEventItems(headers: MessageHeaders, body: Uint8Array): Json[] | undefined {
  const byName = new Map(Object.entries(headers).map(([key, value]) => [key.toLowerCase(), [value].flat().at(-1)]));
  const header = (key: string): string | undefined => {
    const value = byName.get(key);
    try {
      return typeof value === 'object' ? utf8.decode(value) : value;
    } catch {
      throw refuse(`the header ${key} is not UTF-8`);
    }
  };
  const mediaType = header('content-type');
  if (mediaType && STRUCTURED.test(mediaType)) {
    requireJson(mediaType);
    return [jsonOf(body, 'the body')].flat().flatMap(structured);
  }
  if (!byName.get('ce-specversion') && !byName.get('ce_specversion')) return undefined;
  const attribute = (key: string) => {
    const overHttp = header(`ce-${key}`);
    return [key, (overHttp === undefined ? header(`ce_${key}`) : httpValue(overHttp)) ?? null] as const;
  };
  const attributes = Object.fromEntries(['specversion', 'id', 'source', 'type', 'time'].map(attribute));
  return itemsOf({ ...attributes, datacontenttype: mediaType ?? null }, () => jsonOf(body, 'the data'));
}
