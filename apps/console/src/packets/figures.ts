import type { Comparison } from '@readback/contracts';

const SMALL = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const LARGE = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

const plain = (value: number) => (Math.abs(value) < 100 ? SMALL : LARGE).format(value);
const signed = (value: number) => `${value > 0 ? '+' : value < 0 ? '−' : ''}${plain(Math.abs(value))}`;

/** No data is never shown as zero. */
export const figure = (value: number | null, unit: string): string =>
  value === null ? 'No data' : `${plain(value)}${unit === 'percent' ? '%' : ` ${unit}`}`;

/** Percentage points and relative change are always told apart. */
export function changeText(
  { change: { absolute, absolute_percentage_points: points, relative_pct } }: Comparison,
  unit: string,
): string {
  if (absolute === null) return 'No comparison';
  const by = points === null ? `${signed(absolute)} ${unit}` : `${signed(points)} points`;
  return relative_pct === null ? by : `${by} (${signed(relative_pct)}% relative)`;
}
