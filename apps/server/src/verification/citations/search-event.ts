import { isObject, type Json, type JsonObject, type LedgerEvent, parseJson } from '@readback/contracts';
import { canonical } from '@readback/proof';
import type { Needle } from './finder';
import { fold } from './fold';
import { type Search, searchText } from './search-text';

/** Fields that place or label an event, and are no part of what it says. */
const ENVELOPE = new Set([
  ...['type', 'run', 'agent', 'scope_key', 'source_type', 'event_ts', 'undated', 'idempotency_key', 'cites'],
  ...['call_id', 'turn', 'role', 'control', 'supersedes', 'evidence', 'timeout_ms'],
]);

/** No text holds this noncharacter, so nothing is found across two values. */
const BETWEEN_VALUES = '\uffff';

function contentOf(event: LedgerEvent): JsonObject {
  // The rest of a verification repeats what a claim asked for, true or not. So does the entity of a read that found nothing.
  if (event.type === 'verification')
    return event.state === undefined
      ? {}
      : { entity: 'entity' in event.check ? event.check.entity : null, state: event.state };
  const isContent = (field: string) => !ENVELOPE.has(field) && (field !== 'question' || event.type === 'question');
  return Object.fromEntries(Object.entries(event as JsonObject).filter(([field]) => isContent(field)));
}

/** A value and all the values inside it. */
const nodesOf = (value: Json, nodes: Json[] = []): Json[] => {
  nodes.push(value);
  if (typeof value === 'object' && value) for (const inner of Object.values(value)) nodesOf(inner, nodes);
  return nodes;
};

const isScalar = (value: Json): value is string | number | boolean => typeof value !== 'object';

/** Whether a value has the members of a quoted one, in any order. */
function has(value: Json | undefined, quoted: Json): boolean {
  if (isObject(quoted))
    return (
      isObject(value) &&
      Object.entries(quoted).every(([key, part]) => Object.hasOwn(value, key) && has(value[key], part))
    );
  if (!Array.isArray(quoted)) return value === quoted;
  return Array.isArray(value) && value.length === quoted.length && quoted.every((part, at) => has(value[at], part));
}

/** The object, list or members that a quote spells. */
function structureOf(quote: string): Json | undefined {
  const text = quote.trim().replace(/,$/, '');
  try {
    const value = parseJson(/^[[{]/.test(text) ? text : `{${text}}`);
    return Object.keys(value as object).length > 0 ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Looks in what an event says: its values, and its members as `name: value` or as JSON. */
export async function searchEvent(event: LedgerEvent, quote: string, needle: Needle): Promise<Search> {
  const content = contentOf(event);
  const nodes = Object.values(content).flatMap((value) => (typeof value === 'boolean' ? [] : nodesOf(value)));
  const among = (texts: unknown[]) => searchText(() => [texts.join(BETWEEN_VALUES)], needle);
  const inValues = await among(nodes.filter(isScalar));
  if (inValues === 'found') return inValues;

  const quoted = structureOf(quote);
  if (quoted) return [content, ...nodes].some((node) => has(node, quoted)) ? 'found' : inValues;
  const members = nodes.filter(isObject).flatMap((node) => Object.entries(node));
  if (members.some(([key, value]) => isScalar(value) && fold(`${key}: ${value}`) === needle.text)) return 'found';
  if (inValues !== 'absent' || members.length === 0) return inValues;
  if (needle.text.includes('":')) {
    const isThere = (await among(Object.values(content).map((value) => canonical(value)))) === 'found';
    return isThere ? 'found' : { doubt: 'the text is a piece of JSON, and the order of members is not kept' };
  }
  return (await among(members.map(([key]) => key))) === 'found'
    ? { doubt: "the text is only a field's name" }
    : 'absent';
}

/** The labels under which importers and `readback run` cite what was too large for an event. */
const CONTENT_LABELS: Partial<Record<string, string[]>> = {
  turn: ['text'],
  action: ['arguments'],
  result: ['output', 'stdout', 'stderr'],
  ack: ['body'],
};

/** The artifacts that stand for an event's content. */
export function artifactsOf(event: LedgerEvent): string[] {
  if (event.type === 'artifact') return [event.sha256];
  const labels = CONTENT_LABELS[event.type] ?? [];
  const cited = event.cites?.flatMap(({ artifact, label = '' }) =>
    artifact && labels.includes(label) ? artifact : [],
  );
  return [...new Set(cited)];
}
