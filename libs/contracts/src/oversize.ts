import { canonical, sha256 } from '@readback/proof';
import type { ItemInput } from './items';
import { fitsIn, isObject, type Json, type JsonObject } from './json';
import { LIMITS } from './limits';

export interface MovedValue {
  /** The item without the value, citing the artifact. */
  item: ItemInput;
  /** To upload before the item is published. */
  artifact: { sha256: string; bytes: Uint8Array; mediaType: string };
}

/** An event is its item with the publisher, role and workspace around it. */
const ITEM_BYTES = LIMITS.eventBytes - 8 * LIMITS.nameBytes;
const KEPT_BYTES = LIMITS.eventBytes / 16;

const VALUE_FIELDS: Partial<Record<string, string>> = {
  turn: 'text',
  action: 'arguments',
  result: 'output',
  ack: 'body',
};

/** The smallest members of an object, each whole: the ids and statuses that controls look at. */
function smallMembers(value: JsonObject): JsonObject {
  let room = KEPT_BYTES;
  const members = Object.entries(value).map((entry) => ({ entry, text: canonical(entry) }));
  members.sort((a, b) => a.text.length - b.text.length || (a.text < b.text ? -1 : 1));
  return Object.fromEntries(
    members.filter(({ text }) => (room -= new TextEncoder().encode(text).length) >= 0).map((m) => m.entry),
  );
}

/**
 * Moves the text, arguments, output or body of an item that is past the event limit into an artifact, whole.
 * Undefined if the item fits, or has no such value.
 */
export function moveLargeValue(item: ItemInput): MovedValue | undefined {
  const field = VALUE_FIELDS[item.type ?? 'claim'];
  const value = field && (item as Record<string, Json | undefined>)[field];
  if (!value || fitsIn(JSON.stringify(item), ITEM_BYTES)) return undefined;

  // UTF-8 cannot hold half a surrogate pair; JSON can.
  const plain = typeof value === 'string' && !/\p{Cs}/u.test(value);
  const bytes = new TextEncoder().encode(plain ? value : canonical(value));
  const artifact = {
    sha256: sha256(bytes),
    bytes,
    mediaType: plain ? 'text/plain; charset=utf-8' : 'application/json',
  };
  const kept = field === 'text' ? '' : isObject(value) ? smallMembers(value) : undefined;
  const cites = [...(item.cites ?? []), { artifact: artifact.sha256, label: field }];
  return { item: { ...item, [field]: kept, cites }, artifact };
}
