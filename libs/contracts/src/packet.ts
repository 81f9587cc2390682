import { z } from 'zod';
import { hash, json, jsonObject, name } from './fields';
import { metricDefinition, scalar, segmentDefinition, templateDefinition } from './measures';

const value = z.number().nullable();
const time = z.string();
const timeWindow = z.object({ start: time, end: time.describe('Exclusive.') });
const version = { id: name, version: z.int(), registry_uri: z.string() };
const parameters = z.record(z.string(), scalar.nullable());
const requester = z.object({ publisher: name, role: z.string() });

/** A value against its own baseline. No data gives null, and so does a change from a baseline of zero. */
const comparison = z.object({
  current_value: value,
  baseline_value: value,
  change: z.object({
    relative_pct: value,
    absolute: value.describe("In the metric's unit."),
    absolute_percentage_points: value.describe('Null unless the unit is percent.'),
  }),
  population: z.int().describe('The rows counted in the window.'),
  baseline_periods: z.int().describe('How many of the earlier windows had a value.'),
});
export type Comparison = z.output<typeof comparison>;

const gap = z.object({
  kind: z.enum(['lagging', 'silent', 'unmonitored', 'window_open', 'baseline_incomplete']),
  name: z.string().optional().describe('The region or pipeline.'),
  lag_seconds: z.number().optional(),
  affects_window: z
    .boolean()
    .describe('False only for a pipeline that has already delivered past the end of the window.'),
  description: z.string(),
});
export type Gap = z.output<typeof gap>;

const pinned = <S extends z.ZodType>(definition: S) => z.object({ ...version, definition });

/** What a `packet` event holds. */
export const measurement = z.object({
  observation: comparison.extend({ metric: name, unit: name }),
  baseline_definition: z.object({
    description: z.string(),
    windows: z.array(timeWindow.extend({ value, population: z.int() })),
  }),
  scope: z.object({
    source: name,
    description: z.string().optional(),
    filters: parameters.describe('The parameters, the window aside, that the metric reads.'),
  }),
  time_window: timeWindow,
  as_of: time.describe('When it ran.'),
  ingest_watermarks: z.array(z.object({ name: z.string(), watermark: time.nullable(), lag_seconds: value })),
  known_gaps: z.array(gap),
  data_cutoff: time.describe('Only rows that were ingested up to this time count.'),
  data_cutoff_seq: z.int().optional().describe('The last entry that counts, when the source is the ledger.'),
  metric_definition: z.object(version),
  query: z.object({
    ...version,
    parameters,
    query_id: hash.describe('The same for the same definitions, parameters and cutoff.'),
  }),
  definitions: z.object({
    template: pinned(templateDefinition),
    metrics: z.array(pinned(metricDefinition)),
    segments: z.array(pinned(segmentDefinition)),
  }),
  coverage: z.object({ population: z.int(), baseline_population: z.int(), sampling_policy: z.string() }),
  calculation: z.object({
    method: z.string(),
    approximate: z.boolean().describe('True if the metric or a countercheck is sampled or estimated.'),
    floating_point: z.boolean().describe('The source computed in floating point, so a rerun allows for rounding.'),
    numerator: value.optional(),
    denominator: value.optional(),
  }),
  segment_breakdown: z.array(comparison.extend({ segment: name, value: z.string().nullable() })),
  counterchecks: z.array(
    comparison.extend({
      metric: name,
      unit: name,
      materiality_threshold_pct: z.number(),
      result: z.enum(['above_baseline', 'below_baseline', 'within_baseline']).nullable(),
    }),
  ),
  drilldown_examples: z.object({ illustrative: z.literal(true), note: z.string(), rows: z.array(jsonObject) }),
  requested_by: requester,
});
export type Measurement = z.output<typeof measurement>;

const entered = {
  id: hash.describe('The id of its event: cite it as `{"event": id}`.'),
  seq: z.int(),
};
const labels = { run: name.optional(), agent: name.optional(), scope_key: name.optional() };

export const packet = z.object({ ...entered, ...labels, ...measurement.shape });
export type Packet = z.output<typeof packet>;

/** What a `packet_rerun` event holds. */
export const rerun = z.object({
  packet: hash,
  as_of: time,
  reproduced: z.boolean(),
  differences: z
    .array(z.object({ path: z.string(), original: json.nullable(), rerun: json.nullable() }))
    .describe('The first 200.'),
  difference_count: z.int(),
  requested_by: requester,
});
export const packetRerun = z.object({ ...entered, ...rerun.shape });
export type PacketRerun = z.output<typeof packetRerun>;

/** What an `exploration` event holds. The rows themselves stay out of the ledger. */
export const exploration = z.object({
  exploratory: z.literal(true),
  source: name,
  sql: z.string(),
  as_of: time,
  plan_cost: z.number(),
  columns: z.array(z.string()),
  row_count: z.int(),
  rows_sha256: hash.describe('Of the RFC 8785 form of `rows`.'),
  requested_by: requester,
});
export const explorationAnswer = z.object({ id: hash, seq: z.int(), ...exploration.shape, rows: z.array(jsonObject) });
export type Exploration = z.output<typeof explorationAnswer>;
