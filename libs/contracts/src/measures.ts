import { z } from 'zod';
import { oneOrMore } from './control';
import { description, duration, list, name } from './fields';
import { PACKET_LIMITS } from './limits';
import { durationMs } from './time';

const sql = z
  .string()
  .max(PACKET_LIMITS.sqlCharacters, `must be at most ${PACKET_LIMITS.sqlCharacters} characters`)
  .regex(/\S/, 'must not be empty');

const id = z.string().regex(/^\w[\w.-]{0,127}$/, 'must be at most 128 letters, digits, dots, dashes and underscores');
const described = { id, description };
const distinct = <T>(items: T[]) => new Set(items).size === items.length;

/** One number over a population of rows. Its SQL is checked when it is applied. */
export const metricDefinition = z
  .strictObject({
    ...described,
    source: name,
    unit: name.describe('With `percent`, a ratio is multiplied by 100.'),
    rows: sql.describe('A SELECT of the population. It holds each table that it reads to `:cutoff`.'),
    time: name.optional().describe('The column of `rows` that places a row in a window.'),
    numerator: sql.optional(),
    denominator: sql.optional(),
    value: sql.optional().describe('An aggregate over `rows`, in place of a numerator and a denominator.'),
    ingestion_time: oneOrMore(name).default(['ingested_at']).describe('The columns that say when a row arrived.'),
    reference_tables: list(z.array(name)).default([]).describe('Tables that have no ingestion time and never change.'),
    sampling: z.string().min(1).optional().describe('The sampling policy, if `rows` is not the whole population.'),
    approximate: z.boolean().default(false),
  })
  .refine(
    ({ value, numerator, denominator }) => (value ? !numerator && !denominator : numerator && denominator),
    'needs either numerator and denominator, or value',
  );
export type MetricDefinition = z.output<typeof metricDefinition>;

/** A way to split a metric's rows. */
export const segmentDefinition = z.strictObject({
  ...described,
  by: sql.describe("An expression over the columns of a metric's `rows`."),
});
export type SegmentDefinition = z.output<typeof segmentDefinition>;

export const scalar = z.union([z.string(), z.number(), z.boolean()]);
const parameterType = z.enum(['string', 'integer', 'number', 'boolean', 'timestamp', 'date']);
export const parameterDefinition = z.strictObject({
  type: parameterType,
  description,
  enum: list(z.array(scalar).min(1, 'must not be empty')).optional(),
  default: scalar.optional(),
  optional: z.boolean().optional().describe('It is null if it is not given.'),
});
export type ParameterDefinition = z.output<typeof parameterDefinition>;

const span = (maxMs: number, message: string) =>
  duration.pipe(z.string().refine((text) => durationMs(text) >= 1 && durationMs(text) <= maxMs, message));

/** What a packet measures. Every template takes `window_start` and `window_end` besides its own parameters. */
export const templateDefinition = z.strictObject({
  ...described,
  metric: id,
  parameters: z
    .record(
      z.string(),
      z.union([parameterType.transform((type): ParameterDefinition => ({ type })), parameterDefinition]),
    )
    .refine((all) => Object.keys(all).length <= PACKET_LIMITS.parameters, `at most ${PACKET_LIMITS.parameters}`)
    .default({}),
  baseline: z
    .strictObject({
      every: span(durationMs('3660d'), 'must be from 1ms to 3660d')
        .optional()
        .describe("How far apart the earlier windows are. The default is the window's length."),
      periods: z.int().min(1).max(PACKET_LIMITS.baselinePeriods).default(1),
    })
    .prefault({}),
  time_zone: name.default('UTC'),
  segments: list(z.array(id).max(PACKET_LIMITS.segments)).refine(distinct, 'names a segment twice').default([]),
  counterchecks: z
    .array(z.strictObject({ metric: id, materiality_threshold_pct: z.number().min(0) }))
    .max(PACKET_LIMITS.counterchecks)
    .refine((checks) => distinct(checks.map(({ metric }) => metric)), 'names a metric twice')
    .default([]),
  watermarks: z
    .strictObject({
      query: sql.describe(
        'A SELECT of `name` and `watermark`: the event time up to which each pipeline has delivered.',
      ),
      expect: list(z.array(name)).default([]).describe('Pipelines that are silent if the query leaves them out.'),
      max_lag: duration.default('1m'),
      silent_after: duration.default('15m'),
    })
    .optional(),
  drilldown: z.strictObject({ query: sql, limit: z.int().min(1).max(PACKET_LIMITS.examples).default(5) }).optional(),
  settle: duration.default('5s').describe('How long a row may take to commit. The cutoff is this far in the past.'),
  timeout: span(PACKET_LIMITS.timeoutMs, 'must be from 1ms to 2m').default('30s'),
  max_rows: z.int().min(1).max(PACKET_LIMITS.rows).default(10_000),
});
export type TemplateDefinition = z.output<typeof templateDefinition>;
