import type { Measurement, MetricDefinition, SegmentDefinition, TemplateDefinition } from '@readback/contracts';
import { readExpression, readSelect, type Statement } from './sql/statement';

/** The versions of a template, its metrics (its own first) and its segments that one packet is measured with. */
export type Pinned = Measurement['definitions'];

export interface MetricPlan {
  definition: MetricDefinition;
  rows: Statement;
  /** The value alone, or the numerator and the denominator. */
  aggregates: Statement[];
}

/** Pinned definitions with their SQL read. */
export interface Plan {
  template: TemplateDefinition;
  /** The template's own, then its counterchecks'. */
  metrics: MetricPlan[];
  segments: { definition: SegmentDefinition; by: Statement }[];
  watermarks?: Statement;
  drilldown?: Statement;
}

export const aggregateFields = ({ value }: MetricDefinition) =>
  value === undefined ? (['numerator', 'denominator'] as const) : (['value'] as const);

/** The names of the parameters that a metric reads. */
export const namesIn = ({ rows, aggregates }: MetricPlan): string[] =>
  [rows, ...aggregates].flatMap(({ names }) => names);

const planMetric = async (definition: MetricDefinition): Promise<MetricPlan> => ({
  definition,
  rows: await readSelect(definition.rows),
  aggregates: await Promise.all(aggregateFields(definition).map((field) => readExpression(definition[field]!))),
});

export async function planOf({ template: { definition: template }, metrics, segments }: Pinned): Promise<Plan> {
  return {
    template,
    metrics: await Promise.all(metrics.map(({ definition }) => planMetric(definition))),
    segments: await Promise.all(
      segments.map(async ({ definition }) => ({ definition, by: await readExpression(definition.by) })),
    ),
    watermarks: template.watermarks && (await readSelect(template.watermarks.query)),
    drilldown: template.drilldown && (await readSelect(template.drilldown.query)),
  };
}
