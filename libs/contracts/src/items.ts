import { z } from 'zod';
import { ReadbackError } from './errors';
import { hash, identifier, json, jsonObject, list, name, summary, timestamp } from './fields';
import { isObject, type Json, unstorable } from './json';
import { LIMITS } from './limits';
import { refuse, validate } from './validate';

export const SOURCE_TYPES = ['run', 'pr', 'ci', 'deploy', 'incident', 'doc', 'review', 'correction'] as const;

export const citation = z
  .strictObject({
    artifact: hash.optional(),
    event: hash.optional(),
    url: z.string().min(1).optional(),
    label: z.string().optional(),
    quote: z.string().optional(),
  })
  .refine(
    (cite) => [cite.artifact, cite.event, cite.url].filter(Boolean).length === 1,
    'must have exactly one of artifact, event and url',
  );
export type Citation = z.output<typeof citation>;

const rule = z.strictObject({ id: name, version: z.union([name, z.number()]).optional(), text: z.string().optional() });

export const commonFields = {
  run: identifier.optional(),
  agent: name.optional(),
  scope_key: name.optional(),
  source_type: z.enum(SOURCE_TYPES).optional(),
  event_ts: timestamp.optional(),
  undated: z.boolean().optional().describe('It happened at an unknown time, so nothing is read back for it.'),
  idempotency_key: name.optional(),
  cites: list(z.array(citation))
    .refine(
      (cites) => cites.filter(({ quote }) => quote).length <= LIMITS.quotes,
      `at most ${LIMITS.quotes} may have a quote`,
    )
    .optional(),
  metadata: jsonObject.optional(),
};

const item = <T extends string, S extends z.ZodRawShape>(type: T, fields: S) =>
  z.strictObject(commonFields).extend({ type: z.literal(type), ...fields });

const turn = z.int();
const call = { run: identifier, call_id: identifier };

export const ITEMS = {
  claim: z.strictObject(commonFields).extend({
    type: z.literal('claim').default('claim'),
    summary,
    control: name.optional(),
    entity: identifier.optional(),
    params: jsonObject.optional(),
    turn: turn.optional(),
    call_id: identifier.optional(),
    supersedes: hash.optional(),
  }),
  turn: item('turn', {
    run: identifier,
    turn,
    role: z.enum(['user', 'assistant', 'system', 'developer']),
    text: z.string(),
  }),
  selection: item('selection', { run: identifier, name, entity: identifier, turn: turn.optional() }),
  action: item('action', { ...call, name, arguments: json.optional(), turn: turn.optional() }),
  result: item('result', {
    ...call,
    ok: z.boolean().optional(),
    output: json.optional(),
    provider_id: identifier.optional(),
  }),
  ack: item('ack', { provider: name, provider_id: identifier, ok: z.boolean(), body: json.optional() }),
  approval: item('approval', { ...call, approved: z.boolean(), by: name }),
  state: item('state', { entity: identifier, state: json, event_ts: timestamp }),
  decision: item('decision', { summary, outcome: z.enum(['acted', 'held', 'refused', 'suppressed', 'failed']), rule }),
  run_end: item('run_end', { run: identifier }),
  question: item('question', {
    question: summary,
    evidence: list(z.array(citation).min(1, 'must cite at least one source')),
    choices: list(z.array(name).min(1, 'must not be empty')).optional(),
    recipient: name.optional(),
    timeout_ms: z.int().positive().optional(),
  }),
  answer: item('answer', { question: hash, choice: name.optional(), text: z.string().optional() }).refine(
    (answer) => answer.choice !== undefined || answer.text !== undefined,
    'an answer needs a choice or a text',
  ),
};

export type ItemType = keyof typeof ITEMS;
/** An item as a publisher writes it. */
export type ItemInput<T extends ItemType = ItemType> = z.input<(typeof ITEMS)[T]>;
/** An item with its defaults filled in. */
export type Item<T extends ItemType = ItemType> = z.output<(typeof ITEMS)[T]>;

const isItemType = (type: unknown): type is ItemType => typeof type === 'string' && Object.hasOwn(ITEMS, type);

const compiled: { [T in ItemType]?: z.ZodType<Item> } = {};

function dropNulls(value: Json | undefined, known: z.ZodRawShape): void {
  if (!isObject(value)) return;
  for (const key in value) if (value[key] === null && Object.hasOwn(known, key)) delete value[key];
}

/** Validates one item, which it may change in place, and fills in its defaults. Throws a ReadbackError. */
export function parseItem(value: Json, batchAgent?: string): Item {
  if (!isObject(value)) throw new ReadbackError('invalid_event', 'an item must be a JSON object');
  const type = value.type ?? 'claim';
  if (!isItemType(type)) {
    throw refuse('invalid_event', [{ path: ['type'], message: `must be one of ${Object.keys(ITEMS).join(', ')}` }]);
  }
  const cause = unstorable(value, LIMITS.eventDepth);
  if (cause) throw new ReadbackError('invalid_event', `the event ${cause}`);

  dropNulls(value, ITEMS[type].shape);
  dropNulls(value.rule, rule.shape);
  for (const cites of [value.cites, value.evidence]) {
    if (Array.isArray(cites)) for (const cite of cites) dropNulls(cite, citation.shape);
  }
  if (batchAgent !== undefined) value.agent ??= batchAgent;
  const schema = (compiled[type] ??= z.compile(ITEMS[type]));
  return validate(schema, value, 'invalid_event', `required for ${'aeiou'.includes(type[0]!) ? 'an' : 'a'} ${type}`);
}
