import type { Measurement, MetricDefinition } from '@readback/contracts';
import { canonical, sha256 } from '@readback/proof';
import { IMPLICIT, type Values } from '../definitions/parameters';
import { namesIn, type Pinned, type Plan } from '../definitions/plan';
import { breakdown, compare, finite, resultOf, valueOf } from './compare';
import { baselineGaps, ingestGaps, type Tolerance, watermarksOf } from './gaps';
import type { Survey } from './survey';
import { describeBaseline } from './windows';

/** What a packet measures. */
export interface Question {
  pinned: Pinned;
  plan: Plan;
  parameters: Values;
}

/** A survey, and when it was made. */
export interface Findings extends Survey, Pick<Measurement, 'as_of' | 'data_cutoff' | 'data_cutoff_seq'> {
  tolerance?: Tolerance;
  /** How the breakdown names each segment, if not by its id. */
  segmentNames?: string[];
}

export type Measured = Omit<Measurement, 'requested_by'>;

const NOTE = 'These rows illustrate the measurement. They are no sample of it, and no proof.';

const methodOf = ({ value, numerator, denominator, unit }: MetricDefinition) =>
  value?.trim() ?? `${unit === 'percent' ? '100 * ' : ''}(${numerator!.trim()}) / (${denominator!.trim()})`;

export function assemble({ pinned, plan, parameters }: Question, findings: Findings): Measured {
  const { as_of, data_cutoff, data_cutoff_seq, windows, cells, readings, tolerance } = findings;
  const { definition: template, ...query } = pinned.template;
  const { definition: metric, ...metric_definition } = pinned.metrics[0]!;
  const [window, ...earlier] = windows;
  const totals = cells[0]!.filter(({ segment }) => segment === null);
  const totalOf = (period: number) => totals.find((cell) => cell.period === period);
  const observed = compare(totals, metric.unit);
  const baselineWindows = earlier.map((edges, at) => ({
    ...edges,
    value: valueOf(totalOf(at + 1), metric.unit),
    population: totalOf(at + 1)?.population ?? 0,
  }));
  const watermarks = watermarksOf(readings, template.watermarks?.expect ?? [], data_cutoff);
  const filters = namesIn(plan.metrics[0]!).filter((name) => !IMPLICIT.includes(name) && name in parameters);
  const [numerator, denominator] = totalOf(0)?.aggregates.map(finite) ?? [];

  return {
    observation: { metric: metric.id, unit: metric.unit, ...observed },
    baseline_definition: { description: describeBaseline(template), windows: baselineWindows },
    scope: {
      source: metric.source,
      description: metric.description,
      filters: Object.fromEntries(filters.map((name) => [name, parameters[name]!])),
    },
    time_window: window!,
    as_of,
    ingest_watermarks: watermarks,
    known_gaps: [
      ...ingestGaps(watermarks, tolerance, window!, data_cutoff),
      ...baselineGaps(observed.baseline_periods, earlier.length),
    ],
    data_cutoff,
    data_cutoff_seq,
    metric_definition,
    query: {
      ...query,
      parameters,
      query_id: sha256(canonical({ pinned, parameters, cutoff: data_cutoff_seq ?? data_cutoff })),
    },
    definitions: pinned,
    coverage: {
      population: observed.population,
      baseline_population: baselineWindows.reduce((sum, { population }) => sum + population, 0),
      sampling_policy: metric.sampling ?? 'none',
    },
    calculation: {
      method: methodOf(metric),
      approximate: pinned.metrics.some(({ definition }) => definition.approximate || definition.sampling !== undefined),
      floating_point: cells.some(([cell]) => cell?.floating),
      ...(metric.value === undefined && { numerator, denominator }),
    },
    segment_breakdown: breakdown(cells[0]!, findings.segmentNames ?? template.segments, metric.unit),
    counterchecks: template.counterchecks.map((check, at) => {
      const { unit } = pinned.metrics[at + 1]!.definition;
      const comparison = compare(cells[at + 1]!, unit);
      return { ...check, unit, ...comparison, result: resultOf(comparison, check.materiality_threshold_pct) };
    }),
    drilldown_examples: { illustrative: true, note: NOTE, rows: findings.examples },
  };
}
