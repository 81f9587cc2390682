import { z } from 'zod';
import { hash, name } from '../fields';
import { citation } from '../items';
import { AUTHORITIES } from '../roles';
import { asOfFields, completeness, page, pageFields, periodFields, type RouteSpec, wait } from './route';

const QUESTION_STATUSES = ['open', 'answered', 'timed_out'] as const;

const recorded = { id: hash, seq: z.int(), recorded_at: z.string() };

const question = z.object({
  ...recorded,
  publisher: name,
  authority: z.enum(AUTHORITIES),
  agent: name.optional(),
  run: name.optional(),
  scope_key: name.optional(),
  question: z.string(),
  evidence: z.array(citation),
  choices: z.array(name).optional(),
  recipient: name.optional(),
  expires_at: z.string().optional().describe('No answer is taken after this time.'),
  status: z.enum(QUESTION_STATUSES),
  answer: z
    .object({ ...recorded, publisher: name, choice: name.optional(), text: z.string().optional() })
    .optional()
    .describe('The answer that stands.'),
  timeout: z.object(recorded).optional().describe('The event that recorded the time-out.'),
});
export type Question = z.output<typeof question>;

export const questionRoutes = {
  list: {
    method: 'GET',
    path: '/v1/questions',
    summary: 'Open questions, oldest first. An agent sees only its own',
    permission: 'read',
    query: z.strictObject({
      status: z.enum([...QUESTION_STATUSES, 'all']).default('open'),
      recipient: name.optional(),
      run: name.optional(),
      scope_key: name.optional(),
      agent: name.optional(),
      order: z.enum(['oldest', 'newest']).default('oldest'),
      ...periodFields,
      ...pageFields,
      ...asOfFields,
    }),
    answer: page(question),
  },
  get: {
    method: 'GET',
    path: '/v1/questions/:id',
    summary: 'One question, with its answer or time-out',
    permission: 'read',
    params: z.object({ id: z.string() }),
    query: z.strictObject({
      wait: wait.optional().describe('Hold the answer while the question is open, for at most this long.'),
      ...asOfFields,
    }),
    answer: question.extend(completeness),
  },
} as const satisfies Record<string, RouteSpec>;
