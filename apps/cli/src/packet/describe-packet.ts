import type { Comparison, Packet } from '@readback/contracts';
import { printTable } from '../output/table';
import { counted, print } from '../output/terminal';

const FIGURE = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const SMALL = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const CHANGE = new Intl.NumberFormat('en', {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
  signDisplay: 'exceptZero',
});

export const amount = (value: number | null, unit: string): string =>
  value === null
    ? 'no data'
    : (Math.abs(value) < 1 ? SMALL : FIGURE).format(value) + (unit === 'percent' ? '%' : ` ${unit}`);

export const changeOf = ({ change }: Comparison): string =>
  change.relative_pct === null ? '-' : `${CHANGE.format(change.relative_pct)}%`;

const COMPARED = ['baseline', 'current', 'change', 'rows'];
const compared = (it: Comparison, unit: string) => [
  amount(it.baseline_value, unit),
  amount(it.current_value, unit),
  changeOf(it),
  it.population,
];

function section(head: string[], rows: Parameters<typeof printTable>[1]): void {
  if (rows.length === 0) return;
  print('');
  printTable(head, rows);
}

export function printPacket(packet: Packet): void {
  const { observation, time_window, query, coverage, known_gaps, drilldown_examples, data_cutoff_seq } = packet;
  const { metric, unit, baseline_value, current_value } = observation;
  const change = observation.change.relative_pct === null ? '' : ` (${changeOf(observation)})`;
  const [before, now] = [amount(baseline_value, unit), amount(current_value, unit)];
  const values = baseline_value === null ? `${now} (no baseline)` : `${before} to ${now}${change}`;
  const filters = Object.entries(packet.scope.filters).map(([name, value]) => `, ${name} = ${value}`);
  print(
    `${metric}: ${values} over ${counted(coverage.population, 'row')}`,
    `Window    ${time_window.start} to ${time_window.end}${filters.join('')}`,
    `Baseline  ${packet.baseline_definition.description}`,
    `Cutoff    ${packet.data_cutoff}${data_cutoff_seq === undefined ? '' : ` (seq ${data_cutoff_seq})`}`,
    `Method    ${packet.calculation.method}; ${packet.calculation.approximate ? 'approximate' : 'exact'}; sampling: ${coverage.sampling_policy}`,
    ...(known_gaps.length === 0 ? ['Gaps      none'] : known_gaps.map(({ description }) => `Gap       ${description}`)),
    `Template  ${query.id} v${query.version}`,
    `Packet    ${packet.id}`,
  );
  section(
    ['segment', 'value', ...COMPARED],
    packet.segment_breakdown.map((row) => [row.segment, row.value ?? undefined, ...compared(row, unit)]),
  );
  section(
    ['countercheck', 'result', ...COMPARED],
    packet.counterchecks.map((row) => [row.metric, row.result ?? 'no data', ...compared(row, row.unit)]),
  );
  section(
    ['examples, which are no proof'],
    drilldown_examples.rows.map((row) => [JSON.stringify(row)]),
  );
}
