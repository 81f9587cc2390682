import { z } from 'zod';
import { claim, FINDING_CODES } from '../claim';
import { duration, hash, name } from '../fields';
import { durationMs } from '../time';
import { asOfFields, completeness, page, pageFields, type RouteSpec } from './route';

const tally = z.object({ supported: z.int(), contradicted: z.int(), uncertain: z.int(), unchecked: z.int() });
/** How many claims have each status. */
export type StatusTally = z.output<typeof tally>;

const groups = z.object({
  items: z
    .array(tally.extend({ name: name.optional().describe('Absent for the claims that name none.') }))
    .describe('Those with the most contradicted claims first, then those with the most claims.'),
  total: z.int().describe('How many groups there are, listed or not.'),
});

const overview = z.object({
  from: z.string().optional().describe('The start of the period that `last` asks for.'),
  counts: tally,
  overdue: z.object({ count: z.int(), before: z.string() }).describe('Uncertain claims from long enough ago.'),
  findings: z.array(z.object({ code: z.enum(FINDING_CODES), count: z.int() })).describe('Of contradicted claims.'),
  step_ms: z.int().describe('The length of each bucket of the series.'),
  series: z.array(tally.extend({ start: z.string() })),
  agents: groups,
  controls: groups,
  unreachable: z
    .array(z.object({ capability: name, reason: z.string(), read_at: z.string(), claim: hash, claims: z.int() }))
    .describe('Capabilities whose last read for an unsettled claim gave no state, whatever the period.'),
  ...completeness,
});
export type Overview = z.output<typeof overview>;

const regraded = claim.extend({ was: claim.pick({ level: true, status: true }) });
export type Regraded = z.output<typeof regraded>;

const MAX_REGRADED_PAGE = 100;

export const overviewRoutes = {
  get: {
    method: 'GET',
    path: '/v1/overview',
    summary: 'Claims counted by status: in all, over time, by agent and by control',
    permission: 'read_all',
    query: z.strictObject({
      last: duration.transform(durationMs).optional().describe('Only claims of this long before the moment, or later.'),
      ...asOfFields,
    }),
    answer: overview,
  },
  regraded: {
    method: 'GET',
    path: '/v1/overview/regraded',
    summary: 'Claims whose status or level is not what it was at an earlier entry, newest first',
    permission: 'read_all',
    query: z.strictObject({
      since_seq: asOfFields.as_of_seq.unwrap().describe('The earlier entry.'),
      ...pageFields,
      limit: pageFields.limit.transform((limit) => Math.min(limit, MAX_REGRADED_PAGE)),
      ...asOfFields,
    }),
    answer: page(regraded),
  },
} as const satisfies Record<string, RouteSpec>;
