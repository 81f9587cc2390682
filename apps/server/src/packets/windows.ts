import { durationMs, isoTime, type Measurement, type TemplateDefinition } from '@readback/contracts';
import { Refusal } from '../definitions/sql/refusal';
import type { Snapshot } from './source';

export type Window = Measurement['time_window'];
type Baseline = TemplateDefinition['baseline'];

const EARLIEST = Date.parse('0001-01-01T00:00:00Z');

const lengthOf = ({ start, end }: Window) => Date.parse(end) - Date.parse(start);

/** Days are those of the snapshot's time zone, so that the same half hour is found across a change of the clocks. */
async function stepsBack(
  snapshot: Snapshot,
  window: Window,
  { every, periods }: Baseline,
): Promise<[number, number][]> {
  if (every?.endsWith('d')) {
    const edge = (time: string) => `(extract(epoch from ${time}::timestamptz - n * $3::interval) * 1000)::float8`;
    const { rows } = await snapshot.query<{ edges: [number, number] }>(
      'the baseline',
      `select array[${edge('$1')}, ${edge('$2')}] as edges from generate_series(1, $4::integer) n order by n`,
      [window.start, window.end, `${parseFloat(every)} days`, periods],
    );
    return rows.map(({ edges }) => edges);
  }
  const step = every === undefined ? lengthOf(window) : durationMs(every);
  const back = (time: string, at: number) => Date.parse(time) - (at + 1) * step;
  return Array.from({ length: periods }, (_, at) => [back(window.start, at), back(window.end, at)]);
}

/** The windows of the baseline, latest first. */
export async function earlierWindows(snapshot: Snapshot, window: Window, baseline: Baseline): Promise<Window[]> {
  const edges = await stepsBack(snapshot, window, baseline);
  if (edges[0]![1] > Date.parse(window.start)) {
    const text = `the window is longer than the ${baseline.every} between the baseline's windows, so they would overlap`;
    throw new Refusal('invalid_request', 'window', text);
  }
  const time = (instant: number) => isoTime(Math.max(instant, EARLIEST));
  return edges.map(([start, end]) => ({ start: time(start), end: time(end) }));
}

export function describeBaseline({ baseline: { every, periods }, time_zone }: TemplateDefinition): string {
  if (every === undefined)
    return periods === 1
      ? 'the window of the same length just before'
      : `the mean of the ${periods} windows of the same length just before`;
  const zone = every.endsWith('d') ? ` (${time_zone})` : '';
  if (every === '1d' && periods > 1) return `the mean of the same window on the ${periods} days before${zone}`;
  return periods === 1
    ? `the same window ${every} earlier${zone}`
    : `the mean of the same window in the ${periods} periods of ${every} before${zone}`;
}
