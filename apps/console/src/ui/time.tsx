import { instantOf } from '@readback/contracts';

const DAY_AND_TIME = {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
} as const;
const FORMATS = {
  clock: new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' }),
  short: new Intl.DateTimeFormat('en', DAY_AND_TIME),
  year: new Intl.DateTimeFormat('en', { ...DAY_AND_TIME, year: 'numeric' }),
  full: new Intl.DateTimeFormat('en', { ...DAY_AND_TIME, year: 'numeric', timeZoneName: 'short' }),
};

/** A time in the browser's zone, with the recorded text as its tooltip. */
export function Time({ at, form = 'short' }: { at: string; form?: 'clock' | 'short' | 'full' }) {
  const date = new Date(instantOf(at));
  if (Number.isNaN(date.getTime())) return at;
  const needsYear = form === 'short' && date.getFullYear() !== new Date().getFullYear();
  return (
    <time dateTime={date.toISOString()} title={at}>
      {FORMATS[needsYear ? 'year' : form].format(date)}
    </time>
  );
}

/** A time as a `datetime-local` field holds it. */
export function fieldTime(at: string | undefined): string {
  const date = new Date(at ?? NaN);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export const timeOfField = (value: string | undefined): string | undefined =>
  value ? new Date(value).toISOString() : undefined;
