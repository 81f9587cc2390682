import { type JsonObject, LIMITS } from '@readback/contracts';
import type { Plan } from '../definitions/plan';
import { Refusal } from '../definitions/sql/refusal';
import { render, type Statement } from '../definitions/sql/statement';
import { Parameters } from '../schema/conditions';
import type { Reading } from './gaps';
import { type Bindings, type Cell, metricStatement, placeholders } from './metric-statement';
import type { Snapshot } from './source';
import { earlierWindows, type Window } from './windows';

/** All that a packet's queries gave. */
export interface Survey {
  /** The packet's own, then the baseline's. */
  windows: Window[];
  /** For each metric of the plan. */
  cells: Cell[][];
  readings: Reading[];
  examples: JsonObject[];
}

/** Runs every query of a plan in one snapshot. */
export async function survey(snapshot: Snapshot, plan: Plan, window: Window, bindings: Bindings): Promise<Survey> {
  const { baseline, max_rows, drilldown } = plan.template;
  const bound = (statement: Statement): [string, unknown[]] => {
    const parameters = new Parameters();
    return [render(statement, placeholders(parameters, bindings, window)), parameters.values];
  };
  const bounded = async <Row extends { label: string | null }>(what: string, text: string, values: unknown[]) => {
    const { rows } = await snapshot.query<Row>(what, text, values);
    if (rows.length > max_rows) throw new Refusal('too_large', 'max_rows', `${what} gives more than ${max_rows} rows`);
    if (rows.some(({ label }) => label !== null && [...label].length > LIMITS.nameBytes))
      throw new Refusal('too_large', 'max_bytes', `${what} gives a name of more than ${LIMITS.nameBytes} characters`);
    return rows;
  };

  const windows = [window, ...(await earlierWindows(snapshot, window, baseline))];
  const found: Survey = { windows, cells: [], readings: [], examples: [] };
  for (const [at, metric] of plan.metrics.entries()) {
    const segments = at === 0 ? plan.segments.map(({ by }) => by) : [];
    const statement = metricStatement(metric, segments, windows, bindings, max_rows + 1);
    found.cells.push(await bounded<Cell>(`the metric ${metric.definition.id}`, ...statement));
  }
  if (plan.watermarks) {
    const [text, values] = bound(plan.watermarks);
    // Of several rows for one name, the one that is furthest behind counts.
    const rows = await bounded<{ label: string; watermark: number | null }>(
      'the watermarks query',
      `select left(coalesce(pipelines.name::text, ''), ${LIMITS.nameBytes + 1}) as label,
         case when every(coalesce(isfinite(watermark::timestamptz), false))
           then floor(extract(epoch from min(watermark::timestamptz)) * 1000)::float8 end as watermark
       from (${text}) pipelines group by 1 limit ${max_rows + 1}`,
      values,
    );
    found.readings = rows.map(({ label, watermark }) => ({ name: label, watermark }));
  }
  if (plan.drilldown)
    found.examples = await snapshot.json('the drilldown query', ...bound(plan.drilldown), drilldown!.limit);
  return found;
}
