const WHOLE = new Intl.NumberFormat('en');
const PERCENT = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 });

export const count = (value: number): string => WHOLE.format(value);

export const counted = (value: number, noun: string, plural = `${noun}s`): string =>
  `${count(value)} ${value === 1 ? noun : plural}`;

/** Rounding never makes a few look like none, or most look like all. */
export function share(part: number, whole: number): string {
  if (whole === 0) return '–';
  const ratio = part / whole;
  if (part > 0 && ratio < 0.001) return '<0.1%';
  return part < whole && ratio > 0.999 ? '>99.9%' : PERCENT.format(ratio);
}

/** One of the API's own words, such as `run_end`, as a label. */
export const label = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1).replaceAll('_', ' ');

export const shortId = (id: string): string => id.slice(0, 8);
