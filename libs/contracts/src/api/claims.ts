import { z } from 'zod';
import { claim, FINDING_CODES, STATUSES } from '../claim';
import { LEVELS } from '../control';
import { name } from '../fields';
import { SOURCE_TYPES } from '../items';
import { asOfFields, completeness, flag, page, pageFields, periodFields, type RouteSpec, wait } from './route';

const MAX_SEARCH_LENGTH = 1_000;
const params = z.object({ id: z.string() });

export const claimRoutes = {
  list: {
    method: 'GET',
    path: '/v1/claims',
    summary: 'Claims with their grades: newest first, or best match first with `q`',
    permission: 'read',
    query: z.strictObject({
      run: name.optional(),
      scope_key: name.optional(),
      agent: name.optional(),
      entity: name.optional(),
      control: name.optional(),
      status: z.enum(STATUSES).optional(),
      level: z.enum(LEVELS).optional(),
      finding: z.enum(FINDING_CODES).optional(),
      source_type: z.enum(SOURCE_TYPES).optional(),
      q: z.string().max(MAX_SEARCH_LENGTH).optional().describe('Words, "a phrase", or, -without; over summaries.'),
      superseded: flag.optional().describe('Include claims that were superseded.'),
      order: z.enum(['newest', 'oldest']).default('newest'),
      ...periodFields,
      ...pageFields,
      ...asOfFields,
    }),
    answer: page(claim),
  },
  get: {
    method: 'GET',
    path: '/v1/claims/:id',
    summary: 'One claim',
    permission: 'read',
    params,
    query: z.strictObject({
      wait: wait.optional().describe('Hold the answer until the claim is settled, for at most this long.'),
      ...asOfFields,
    }),
    answer: claim.extend(completeness),
  },
  history: {
    method: 'GET',
    path: '/v1/claims/:id/history',
    summary: 'The claim at each grade that it has had, oldest first',
    permission: 'read',
    params,
    query: z.strictObject({ ...pageFields, ...asOfFields }),
    answer: page(claim),
  },
  verify: {
    method: 'POST',
    path: '/v1/claims/:id/verify',
    summary: 'Read back again now. Answers 200 once the reads are recorded, or 202 if `wait` runs out first',
    permission: 'publish',
    params,
    query: z.strictObject({ wait: wait.prefault('5s') }),
    answer: claim.extend(completeness),
  },
} as const satisfies Record<string, RouteSpec>;
