import { z } from 'zod';
import { EVIDENCE_KINDS, LEVELS } from './control';
import { OUTCOMES } from './events';
import { hash, json, jsonObject, name } from './fields';
import { citation, SOURCE_TYPES } from './items';
import { AUTHORITIES } from './roles';

export const STATUSES = ['contradicted', 'unchecked', 'supported', 'uncertain'] as const;
export type Status = (typeof STATUSES)[number];

export const FINDING_CODES = [
  'no_action',
  'wrong_entity',
  'wrong_arguments',
  'tool_error',
  'repeated_action',
  'provider_rejected',
  'approval_denied',
  'not_applied',
  'reversed',
  'unsupported_citation',
  'untraceable',
  'awaiting_result',
  'awaiting_acknowledgement',
  'awaiting_verification',
  'unverifiable',
  'ambiguous',
  'incomplete_claim',
  'unclear_result',
  'unknown_control',
] as const;
export type FindingCode = (typeof FINDING_CODES)[number];

const finding = z.object({
  code: z.enum(FINDING_CODES),
  message: z.string(),
  contradicts: z.boolean(),
  evidence: z.array(hash),
});
export type Finding = z.output<typeof finding>;

const evidence = z.object({
  kind: z.enum(EVIDENCE_KINDS),
  id: hash,
  authority: z.enum(AUTHORITIES),
  captured_at: z.string(),
  href: z.string(),
});
export type Evidence = z.output<typeof evidence>;

const checkReport = z.object({
  capability: name,
  entity: z.string().optional(),
  expect: jsonObject.optional(),
  assert: z.string().optional(),
  absent: z.literal(true).optional(),
  method: z.string().optional(),
  outcome: z.enum(OUTCOMES).optional().describe('Absent until a read is recorded.'),
  read_at: z.string().optional(),
  state: json.optional(),
  reason: z.string().optional(),
});
export type CheckReport = z.output<typeof checkReport>;

export const claim = z.object({
  id: hash,
  seq: z.int(),
  recorded_at: z.string(),
  publisher: name,
  authority: z.enum(AUTHORITIES),
  agent: name.optional(),
  summary: z.string(),
  run: name.optional(),
  scope_key: name.optional(),
  source_type: z.enum(SOURCE_TYPES).optional(),
  event_ts: z.string().optional(),
  turn: z.int().optional(),
  call_id: name.optional(),
  entity: z.string().optional(),
  params: jsonObject.optional(),
  cites: z.array(citation).optional(),
  metadata: jsonObject.optional(),
  control: z.object({ id: name, version: z.int().optional() }).optional(),
  derived_from: hash.optional(),
  supersedes: hash.optional(),
  superseded_by: z.array(hash),
  assertion: z.string().describe('What was tested. The grade is about this, never about the summary.'),
  level: z.enum(LEVELS),
  status: z.enum(STATUSES),
  settled: z.boolean(),
  stale: z.boolean(),
  missing: z.array(z.enum(EVIDENCE_KINDS)),
  checks: z.array(checkReport),
  findings: z.array(finding),
  evidence: z.array(evidence),
  graded_seq: z.int().describe('The entry that gave the claim this grade.'),
  graded_at: z.string(),
  href: z.string().describe('The raw event: the claim, or the event that it derives from.'),
});
export type Claim = z.output<typeof claim>;
