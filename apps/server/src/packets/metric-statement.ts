import { LIMITS } from '@readback/contracts';
import pg from 'pg';
import type { MetricPlan } from '../definitions/plan';
import { render, type Statement } from '../definitions/sql/statement';
import { Parameters } from '../schema/conditions';
import type { Window } from './windows';

/** The value and SQL type of each parameter other than the window. */
export type Bindings = ReadonlyMap<string, { value: unknown; type: string }>;

/** One window of one metric: of all its rows, or of those with one value of one segment. */
export interface Cell {
  /** 0 is the packet's own window, and the baseline's follow. */
  period: number;
  /** The segment's place in the template. */
  segment: number | null;
  label: string | null;
  population: number;
  /** The value alone, or the numerator and the denominator. */
  aggregates: (number | null)[];
  /** Whether the source computed any of them in floating point. */
  floating: boolean;
}

/** Gives a parameter its placeholder, binding it at its first use: PostgreSQL refuses one that is bound and unused. */
export function placeholders(
  { bind }: Parameters,
  bindings: Bindings,
  { start, end }: Window,
): (name: string) => string {
  const all = new Map(bindings)
    .set('window_start', { value: start, type: 'timestamptz' })
    .set('window_end', { value: end, type: 'timestamptz' });
  const bound = new Map<string, string>();
  return (name) => {
    const { value, type } = all.get(name)!;
    if (!bound.has(name)) bound.set(name, `(${bind(value)}::${type})`);
    return bound.get(name)!;
  };
}

/** Selects a metric's Cells. Each window is a branch with bounds of its own, so each reads its rows once, by index. */
export function metricStatement(
  { definition: { time }, rows, aggregates }: MetricPlan,
  segments: Statement[],
  windows: Window[],
  bindings: Bindings,
  limit: number,
): [string, unknown[]] {
  const parameters = new Parameters();
  const keys = segments.map((_, at) => `readback_segment_${at}`);
  const ofKey = (then: (key: string, at: number) => string) =>
    keys.length === 0
      ? 'null'
      : `case ${keys.map((key, at) => `when grouping(${key}) = 0 then ${then(key, at)}`).join(' ')} end`;
  const segment = ofKey((_, at) => String(at));
  const label = ofKey((key) => `left(${key}, ${LIMITS.nameBytes + 1})`);
  // PostgreSQL aggregates in parallel only without grouping sets.
  const groups = keys.length === 0 ? '' : `group by grouping sets ((), ${keys.join(', ')})`;

  const branches = windows.map((window, period) => {
    const of = placeholders(parameters, bindings, window);
    const columns = segments.map((by, at) => `, (${render(by, of)})::text as ${keys[at]}`).join('');
    const column = time && pg.escapeIdentifier(time);
    const within = column ? `where ${column} >= ${of('window_start')} and ${column} < ${of('window_end')}` : '';
    const each = (wrap: (sql: string) => string) =>
      aggregates.map((aggregate) => wrap(render(aggregate, of))).join(', ');
    return `select ${period} as period, (${segment})::integer as segment, (${label})::text as label,
        count(*)::float8 as population, array[${each((sql) => `(${sql})::float8`)}] as aggregates,
        array[${each((sql) => `pg_typeof(${sql})`)}] && '{real,float8}' as floating
      from (select *${columns} from (${render(rows, of)}) population ${within}) population
      ${groups}`;
  });
  return [`${branches.join('\nunion all\n')} limit ${limit}`, parameters.values];
}
