import type { Comparison, Measurement } from '@readback/contracts';
import type { Cell } from './metric-statement';

export const finite = (value: number | null | undefined): number | null =>
  typeof value === 'number' && Number.isFinite(value) ? value : null;

/** Drops the last digits of a quotient or difference, which are the noise of binary fractions, and the sign of a zero. */
const tidy = (value: number, digits = 15): number | null =>
  finite(Number.isInteger(value) ? value + 0 : Number(value.toPrecision(digits)) + 0);

/** A difference of near values has fewer good digits than they have. */
const CHANGE_DIGITS = 12;

/** Null without rows, and for a ratio whose denominator is zero. */
export function valueOf(cell: Cell | undefined, unit: string): number | null {
  const [value = null, denominator] = cell?.aggregates.map(finite) ?? [];
  if (!cell?.population || value === null || denominator === null) return null;
  return tidy(denominator === undefined ? value : ((unit === 'percent' ? 100 : 1) * value) / denominator);
}

/** `cells` are those of one population, at most one for each period. A period without a value is left out of the mean. */
export function compare(cells: Cell[], unit: string): Comparison {
  const now = cells.find(({ period }) => period === 0);
  const earlier = cells
    .filter(({ period }) => period > 0)
    .sort((a, b) => a.period - b.period)
    .flatMap((cell) => valueOf(cell, unit) ?? []);
  const current = valueOf(now, unit);
  const baseline = tidy(earlier.reduce((sum, value) => sum + value, 0) / earlier.length);
  const absolute = current === null || baseline === null ? null : tidy(current - baseline, CHANGE_DIGITS);
  return {
    current_value: current,
    baseline_value: baseline,
    change: {
      relative_pct: absolute === null ? null : tidy((100 * absolute) / Math.abs(baseline!), CHANGE_DIGITS),
      absolute,
      absolute_percentage_points: unit === 'percent' ? absolute : null,
    },
    population: now?.population ?? 0,
    baseline_periods: earlier.length,
  };
}

/** A change of exactly the threshold is within it. Any change from a baseline of zero is beyond it. */
export function resultOf({ change }: Comparison, thresholdPct: number): Measurement['counterchecks'][number]['result'] {
  const { absolute, relative_pct } = change;
  if (absolute === null) return null;
  if (absolute === 0 || Math.abs(relative_pct ?? Infinity) <= thresholdPct) return 'within_baseline';
  return absolute > 0 ? 'above_baseline' : 'below_baseline';
}

/** Each segment in turn, and within it the values that fell most first. */
export function breakdown(cells: Cell[], segments: string[], unit: string): Measurement['segment_breakdown'] {
  return segments.flatMap((segment, at) => {
    const byLabel = new Map<string | null, Cell[]>();
    for (const cell of cells)
      if (cell.segment === at) byLabel.set(cell.label, [...(byLabel.get(cell.label) ?? []), cell]);
    const fall = ({ change }: Comparison) => change.relative_pct ?? Number.MAX_VALUE;
    return [...byLabel]
      .map(([value, own]) => ({ segment, value, ...compare(own, unit) }))
      .sort((a, b) => fall(a) - fall(b) || b.population - a.population || ((a.value ?? '') < (b.value ?? '') ? -1 : 1));
  });
}
