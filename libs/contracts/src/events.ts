import { z } from 'zod';
import { controlDefinition } from './control';
import { commonFields, type Item, ITEMS } from './items';
import { hash, json, jsonObject, name } from './fields';
import { metricDefinition, segmentDefinition, templateDefinition } from './measures';
import { exploration, measurement, rerun } from './packet';
import { AUTHORITIES, PLATFORM, ROLES } from './roles';

/** A check of the system of record, with its templates filled in. */
const stateCheck = z.object({
  capability: name,
  entity: z.string(),
  expect: jsonObject.optional(),
  assert: z.string().optional(),
  absent: z.literal(true).optional(),
  pending: jsonObject.optional(),
  variables: jsonObject.optional().describe('What `assert` reads besides `state`.'),
});
export type StateCheck = z.output<typeof stateCheck>;

/** A check that a cited source holds a text. */
const citationCheck = z.object({
  capability: z.literal('citation'),
  source: z.union([z.object({ artifact: hash }), z.object({ event: hash })]),
  contains: z.string(),
});
export type CitationCheck = z.output<typeof citationCheck>;
export type Check = StateCheck | CitationCheck;

export const isCitationCheck = (check: Check): check is CitationCheck => 'source' in check;

export const OUTCOMES = ['match', 'mismatch', 'inconclusive'] as const;
export type Outcome = (typeof OUTCOMES)[number];

const event = <T extends string, S extends z.ZodRawShape>(type: T, fields: S) =>
  z.object(commonFields).extend({ type: z.literal(type), ...fields });

const defined = <K extends string, S extends z.ZodType>(kind: K, definition: S) =>
  event('definition', { kind: z.literal(kind), id: name, version: z.int(), definition });

/** The events that only the platform writes. */
export const PLATFORM_EVENTS = {
  genesis: event('genesis', { installation: z.string(), workspace: name }),
  workspace: event('workspace', { name }),
  key: event('key', { key_id: z.string(), name, role: z.enum(ROLES), hash }),
  key_revocation: event('key_revocation', { key_id: z.string(), requested_by: rerun.shape.requested_by }),
  definition: z.discriminatedUnion('kind', [
    defined('control', controlDefinition),
    defined('metric', metricDefinition),
    defined('segment', segmentDefinition),
    defined('template', templateDefinition),
  ]),
  packet: event('packet', measurement.shape),
  packet_rerun: event('packet_rerun', rerun.shape),
  exploration: event('exploration', exploration.shape),
  verification: event('verification', {
    claim: hash,
    check: z.union([citationCheck, stateCheck]),
    outcome: z.enum(OUTCOMES),
    method: z.string().optional(),
    read_at: z.string(),
    attempts: z.int(),
    state: json.optional().describe('Only the fields that the check looked at.'),
    reason: z.string().optional().describe('Why it is a mismatch or inconclusive.'),
    pending: z.literal(true).optional().describe("The state is the check's `pending` one."),
    results: z.array(hash).optional().describe('The results whose outputs served as the state.'),
    expired: z
      .literal(true)
      .optional()
      .describe('No later read will tell more: the claim grew too old, or the source is no text.'),
  }),
  verification_request: event('verification_request', { claim: hash }),
  artifact: event('artifact', {
    sha256: hash,
    size: z.int(),
    name: name.optional(),
    version: z.int(),
    media_type: z.string().optional(),
    derived_from: z.array(hash).optional(),
    url: z.string().optional(),
    object_version: z.string().optional().describe("The object store's own version id."),
  }),
  question_timeout: event('question_timeout', { question: hash }),
  refusal: event('refusal', {
    code: z.string(),
    rule: z.object({ id: z.string(), text: z.string() }),
    by: z.object({ publisher: name, role: z.string() }).describe('Whose item was refused.'),
    refused_id: hash.optional().describe('The id that the item would have had.'),
    refused: json.optional().describe('The item.'),
    record: z.object({ topic: z.string(), partition: z.int(), offset: z.string() }).optional(),
  }),
};

export type PlatformEventType = keyof typeof PLATFORM_EVENTS;
export type PlatformEvent<T extends PlatformEventType = PlatformEventType> = z.output<(typeof PLATFORM_EVENTS)[T]>;

/** A provider's webhook may say neither that it succeeded nor that it failed. */
type Ack = Omit<Item<'ack'>, 'ok'> & { ok?: boolean };
export type LedgerEvent = Exclude<Item, { type: 'ack' }> | Ack | PlatformEvent;
export type EventType = LedgerEvent['type'];
export type EventOf<T extends EventType> = { [E in LedgerEvent as E['type']]: E }[T];

export const EVENT_TYPES = [...Object.keys(ITEMS), ...Object.keys(PLATFORM_EVENTS)] as EventType[];

export const entry = z.object({
  seq: z.int(),
  id: hash,
  recorded_at: z.string(),
  workspace: name,
  publisher: name,
  role: z.enum([...ROLES, PLATFORM.role]),
  authority: z.enum(AUTHORITIES),
  event: z.union([...Object.values(ITEMS), ...Object.values(PLATFORM_EVENTS)]),
});
/** One row of the audit trail. */
export type Entry<T extends EventType = EventType> = Omit<z.output<typeof entry>, 'event'> & { event: EventOf<T> };
