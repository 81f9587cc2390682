import { z } from 'zod';
import { claim, FINDING_CODES } from '../claim';
import { controlDefinition } from '../control';
import { hash, list, name } from '../fields';
import { asOfFields, pageFields, type RouteSpec } from './route';

const replayName = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.: -]{0,127}$/u,
    'must be up to 128 letters, digits, spaces and _ . : -, starting with a letter or digit',
  );

const verdict = claim
  .pick({ entity: true, control: true, assertion: true, level: true, status: true, missing: true })
  .extend({ findings: z.array(z.enum(FINDING_CODES)) });
export type Verdict = z.output<typeof verdict>;

const difference = z.object({
  id: hash.describe("The claim's."),
  seq: z.int(),
  summary: z.string(),
  run: name.optional(),
  change: z.enum(['changed', 'added', 'removed']).describe('Only a derived claim can be added or removed.'),
  live: verdict.optional(),
  replayed: verdict.optional(),
  unread: z
    .array(name)
    .optional()
    .describe('Capabilities whose check, as the replay asks it, was never read. The grade is what stands without it.'),
});
export type Difference = z.output<typeof difference>;

const job = {
  status: z.enum(['running', 'finished', 'failed']),
  progress: z.object({ done: z.int(), total: z.int() }).describe('In entries folded.'),
  started_at: z.string(),
  finished_at: z.string().optional(),
  error: z.string().optional().describe('Why it failed.'),
};

const summary = z.object({
  name: replayName,
  as_of_seq: z.int().describe('The last entry that it folds.'),
  watermark: z.string().describe('The time that the finished view stands at.'),
  controls: z.array(name).describe('The ids of the controls that it brings.'),
  new_controls: z.array(name).describe('Those of `controls` that replace nothing: no recorded control has their id.'),
  ...job,
  difference_count: z.int().optional().describe('Absent until it is finished.'),
  unread_count: z.int().optional().describe('How many of the differences have `unread`.'),
});
export type ReplaySummary = z.output<typeof summary>;

const replay = summary.extend({
  differences: z
    .array(difference)
    .optional()
    .describe('One page of the claims that differ from the live view as of then. Absent until it is finished.'),
  next: z.string().nullable().optional().describe('The cursor of the next page of differences.'),
});
export type Replay = z.output<typeof replay>;

const rebuild = z.object(job);
export type Rebuild = z.output<typeof rebuild>;

const params = z.object({ name: z.string() });

export const replayRoutes = {
  start: {
    method: 'POST',
    path: '/v1/replays',
    summary: 'Start to fold the ledger from seq 0 into a named view. The same request again answers the same replay',
    permission: 'replay',
    status: 202,
    body: z.strictObject({
      name: replayName,
      as_of: asOfFields.as_of,
      as_of_seq: asOfFields.as_of_seq,
      controls: list(z.array(controlDefinition))
        .default([])
        .describe('These grade from the start, in place of every recorded version with their ids.'),
    }),
    answer: replay,
  },
  list: {
    method: 'GET',
    path: '/v1/replays',
    summary: 'The named views, oldest first',
    permission: 'read_all',
    query: z.strictObject(pageFields),
    answer: z.object({ items: z.array(summary), next: z.string().nullable() }),
  },
  get: {
    method: 'GET',
    path: '/v1/replays/:name',
    summary: "A replay's progress and, once it is finished, its differences from the live view",
    permission: 'read_all',
    params,
    query: z.strictObject(pageFields),
    answer: replay,
  },
  drop: {
    method: 'DELETE',
    path: '/v1/replays/:name',
    summary: 'Drop a named view, finished or not',
    permission: 'replay',
    params,
    answer: summary,
  },
  rebuild: {
    method: 'POST',
    path: '/v1/rebuild',
    summary: 'Rebuild the live view beside the old one and swap it in, unless that is under way',
    permission: 'administer',
    status: 202,
    answer: rebuild,
  },
  rebuilding: {
    method: 'GET',
    path: '/v1/rebuild',
    summary: 'The progress of the latest rebuild',
    permission: 'read_all',
    answer: rebuild,
  },
} as const satisfies Record<string, RouteSpec>;
