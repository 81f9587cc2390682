import { z } from 'zod';
import { description, duration, jsonObject, list, name } from './fields';

export const LEVELS = ['claimed', 'observed', 'confirmed', 'verified'] as const;
export type Level = (typeof LEVELS)[number];

export const EVIDENCE_KINDS = [
  'conversation',
  'action_argument',
  'action_result',
  'action_sequence',
  'turn_attribution',
  'entity_selection',
  'approval_state',
  'acknowledgement',
  'citation',
  'post_condition',
] as const;
export type EvidenceKind = (typeof EVIDENCE_KINDS)[number];

export const DEFAULT_WITHIN = '30s';

const MAX_EXPRESSION_LENGTH = 4_096;
const MAX_CHECKS = 32;
const expression = z.string().min(1).max(MAX_EXPRESSION_LENGTH);
const fields = jsonObject.refine((value) => Object.keys(value).length > 0, 'must name at least one field');
export const oneOrMore = (item: z.ZodString) =>
  z.union([item.transform((one) => [one]), list(z.array(item).min(1, 'must not be empty'))]);

const resultRule = z
  .strictObject({ expect: fields.optional(), assert: expression.optional() })
  .refine((rule) => rule.expect ?? rule.assert, 'needs expect or assert');

const check = z
  .strictObject({
    capability: name,
    entity: z.string().min(1).default('{entity}'),
    expect: fields.optional(),
    assert: expression.optional(),
    absent: z.boolean().default(false),
    pending: fields.optional(),
    within: duration.default(DEFAULT_WITHIN),
    recheck: list(z.array(duration)).default([]),
  })
  .refine(
    (spec) => spec.absent !== Boolean(spec.expect ?? spec.assert),
    'needs either expect and/or assert, or absent: true',
  );

const packetGate = z.strictObject({
  template: oneOrMore(name).optional().describe('Whose packets count. The default is any template.'),
  assert: oneOrMore(expression)
    .refine((all) => all.length <= MAX_CHECKS, `at most ${MAX_CHECKS}`)
    .optional()
    .describe('CEL over `packet`, `entity` and `params`. Every cited packet must meet each.'),
});

/** The shape of a control. Its templates, expressions and patterns are checked when it is compiled. */
export const controlDefinition = z
  .strictObject({
    id: name,
    description,
    selection: name.optional(),
    action: z
      .strictObject({
        name: oneOrMore(name),
        arguments: jsonObject.optional(),
        assert: expression.optional(),
        result: resultRule.optional(),
        once: z.boolean().default(false),
        latest: z.boolean().default(false),
      })
      .optional(),
    acknowledgement: z.strictObject({ provider: name, id: z.string().min(1).default('{provider_id}') }).optional(),
    approvers: list(z.array(name).min(1, 'must not be empty')).optional(),
    citation: z.strictObject({ contains: z.string().min(1).optional(), packet: packetGate.optional() }).optional(),
    verification: z
      .strictObject({ after: list(z.array(check).min(1, 'must not be empty').max(MAX_CHECKS)) })
      .optional(),
    evidence_required: list(z.array(z.enum(EVIDENCE_KINDS))).default([]),
    level: z.enum(LEVELS).optional(),
    valid_for: duration.default('24h'),
    claims_from: z
      .strictObject({
        says: oneOrMore(expression).optional(),
        entities: expression.optional(),
        calls: z.boolean().default(false),
      })
      .optional(),
  })
  .refine(
    (control) => control.action ?? control.citation ?? control.verification,
    'needs at least one of action, citation and verification',
  );

export type ControlInput = z.input<typeof controlDefinition>;
export type ControlDefinition = z.output<typeof controlDefinition>;
export type CheckDefinition = z.output<typeof check>;
