import { z } from 'zod';
import { claim } from '../claim';
import { entry } from '../events';
import { name } from '../fields';
import { asOfFields, completeness, page, pageFields, periodFields, type RouteSpec } from './route';

const claimCounts = z.object({
  claims: z.int(),
  supported: z.int(),
  contradicted: z.int(),
  uncertain: z.int(),
  unchecked: z.int(),
  untraceable: z.int(),
  unsupported_citation: z.int(),
});
export type ClaimCounts = z.output<typeof claimCounts>;

const runSummary = z.object({
  run: name,
  agent: name.optional(),
  seq: z.int().describe("The run's first entry."),
  recorded_at: z.string(),
  counts: claimCounts,
});
export type RunSummary = z.output<typeof runSummary>;

export const runRoutes = {
  list: {
    method: 'GET',
    path: '/v1/runs',
    summary: 'Runs, newest first',
    permission: 'read_all',
    query: z.strictObject({ agent: name.optional(), ...periodFields, ...pageFields, ...asOfFields }),
    answer: page(runSummary),
  },
  get: {
    method: 'GET',
    path: '/v1/runs/:run',
    summary: "A run's report",
    permission: 'read_all',
    params: z.object({ run: name }),
    query: z.strictObject(asOfFields),
    answer: runSummary.extend({
      ended: z.boolean(),
      claims: z.array(claim),
      decisions: z.array(entry),
      unbound: z.array(entry.extend({ reason: z.string() })),
      counts: claimCounts.extend({ events: z.int(), decisions: z.int(), unbound: z.int() }),
      truncated: z.boolean().describe('A list was cut at the page limit. The counts are whole.'),
      ...completeness,
    }),
  },
} as const satisfies Record<string, RouteSpec>;
