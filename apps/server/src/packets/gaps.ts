import { durationMs, type Gap, isoTime, type Measurement, type TemplateDefinition } from '@readback/contracts';
import type { Window } from './windows';

type Watermark = Measurement['ingest_watermarks'][number];
export type Tolerance = Pick<NonNullable<TemplateDefinition['watermarks']>, 'max_lag' | 'silent_after'>;

/** The event time up to which a pipeline had delivered at the cutoff. Null if it has delivered nothing. */
export interface Reading {
  name: string;
  watermark: number | null;
}

/** By name. A pipeline that is expected and was not read has no watermark. */
export function watermarksOf(readings: Reading[], expected: string[], cutoff: string): Watermark[] {
  const read = new Set(readings.map(({ name }) => name));
  return [
    ...readings,
    ...[...new Set(expected)].filter((name) => !read.has(name)).map((name) => ({ name, watermark: null })),
  ]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, watermark }) => ({
      name,
      watermark: watermark === null ? null : isoTime(watermark),
      lag_seconds: watermark === null ? null : Math.max(0, Math.round(Date.parse(cutoff) - watermark)) / 1000,
    }));
}

function pipelineGap({ name, watermark, lag_seconds }: Watermark, window: Window, tolerance: Tolerance): Gap[] {
  if (watermark === null || lag_seconds === null)
    return [
      { kind: 'silent', name, affects_window: true, description: `${name} has gone silent: it has no watermark` },
    ];
  const beyond = (limit: string) => lag_seconds > durationMs(limit) / 1000;
  if (!beyond(tolerance.max_lag)) return [];
  const silent = beyond(tolerance.silent_after);
  return [
    {
      kind: silent ? 'silent' : 'lagging',
      name,
      lag_seconds,
      affects_window: Date.parse(watermark) < Date.parse(window.end),
      description: `${name} ${silent ? 'has gone silent,' : 'is'} ${lag_seconds} s behind the cutoff: nothing after ${watermark} has arrived`,
    },
  ];
}

const whole = (kind: Gap['kind'], description: string): Gap[] => [{ kind, affects_window: true, description }];

/** Without a tolerance nothing is monitored, which is a gap itself: an empty list always means that it was looked for. */
export function ingestGaps(
  watermarks: Watermark[],
  tolerance: Tolerance | undefined,
  window: Window,
  cutoff: string,
): Gap[] {
  const pipelines = !tolerance
    ? whole('unmonitored', 'the template has no watermarks query, so how current the source is cannot be told')
    : watermarks.length === 0
      ? whole('silent', 'the watermarks query found no pipeline')
      : watermarks.flatMap((watermark) => pipelineGap(watermark, window, tolerance));
  const open = Date.parse(window.end) > Date.parse(cutoff);
  return [...pipelines, ...(open ? whole('window_open', `the window ends after the cutoff, ${cutoff}`) : [])];
}

/** A baseline with no value at all is null, and needs no gap to say so. */
export function baselineGaps(withValue: number, periods: number): Gap[] {
  if (withValue === 0 || withValue === periods) return [];
  const description = `only ${withValue} of the baseline's ${periods} windows have data`;
  return whole('baseline_incomplete', description);
}
