import { z } from 'zod';
import { type ErrorCode, ERRORS } from '../errors';
import { entry, EVENT_TYPES } from '../events';
import { hash, name } from '../fields';
import { ITEMS } from '../items';
import { LIMITS } from '../limits';
import { asOfFields, completeness, integer, page, pageFields, periodFields, type RouteSpec } from './route';

const item = z.union(Object.values(ITEMS));

const publishAnswer = z.object({
  accepted: z.array(
    z.object({
      index: z.int(),
      id: hash,
      seq: z.int().optional().describe('Absent while the item is only queued (202).'),
      duplicate: z.boolean().optional(),
      superseded_by: z.array(hash).optional(),
    }),
  ),
  rejected: z.array(
    z.object({
      index: z.int(),
      code: z.enum(Object.keys(ERRORS) as ErrorCode[]),
      message: z.string(),
      retryable: z.boolean(),
    }),
  ),
});
export type PublishAnswer = z.output<typeof publishAnswer>;
export type Accepted = PublishAnswer['accepted'][number];
export type Rejected = PublishAnswer['rejected'][number];

export const evidenceRoutes = {
  publish: {
    method: 'POST',
    path: '/v1/evidence',
    summary: 'Publish items: a batch, a bare array, one item or JSON Lines',
    // Any key: what a role may not publish is rejected item by item, and leaves a refusal.
    permission: 'read',
    body: z.union([
      z.strictObject({ agent: name.optional(), items: z.array(item).max(LIMITS.requestItems) }),
      z.array(item),
      item,
    ]),
    answer: publishAnswer,
  },
  list: {
    method: 'GET',
    path: '/v1/events',
    summary: 'The audit trail, in seq order',
    permission: 'read',
    query: z
      .strictObject({
        run: name.optional(),
        type: z.enum(EVENT_TYPES).optional(),
        scope_key: name.optional(),
        agent: name.optional(),
        publisher: name.optional(),
        provider_id: name.optional(),
        idempotency_key: name.optional().describe('Needs `publisher`.'),
        after_seq: integer(-1).optional(),
        order: z.enum(['oldest', 'newest']).default('oldest'),
        ...periodFields,
        ...pageFields,
        ...asOfFields,
      })
      .refine((query) => query.idempotency_key === undefined || query.publisher !== undefined, {
        path: ['idempotency_key'],
        message: 'needs publisher, since each publisher has its own keys',
      }),
    answer: page(entry),
  },
  get: {
    method: 'GET',
    path: '/v1/events/:id',
    summary: 'What became of an item: its entry, the entry that it duplicates, or its refusal',
    permission: 'read',
    params: z.object({ id: z.string() }),
    query: z.strictObject(asOfFields),
    answer: entry.extend(completeness),
  },
} as const satisfies Record<string, RouteSpec>;
