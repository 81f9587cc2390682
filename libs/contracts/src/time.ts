import ms from 'ms';

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d):(\d\d)(\.\d+)?([Zz]|[+-]\d\d:\d\d)?$/;
const DATE = /^\d{4}-\d\d-\d\d$/;
export const DURATION = /^\d{1,9}(\.\d{1,3})?(ms|s|m|h|d)$/;
const DAY_MS = 86_400_000;

/** Milliseconds since 1970, fraction included, of an RFC 3339 time; NaN for anything else. */
export function instantOf(timestamp: string): number {
  const [, date, minute, second, fraction = '0', zone] = TIMESTAMP.exec(timestamp) ?? [];
  if (!date || !zone || minute!.startsWith('24') || Number(second) > 60) return NaN;
  // Date.parse rolls 30 February over into March.
  const day = Number(date.slice(8));
  if (day > 28 && new Date(date).getUTCDate() !== day) return NaN;
  return Date.parse(`${date}T${minute}:00${zone.toUpperCase()}`) + Number(second) * 1000 + Number(fraction) * 1000;
}

/** Why a text is no RFC 3339 time, if it is none. */
export function timestampFault(text: string): string | undefined {
  if (!Number.isNaN(instantOf(text))) return undefined;
  return Number.isNaN(instantOf(`${text}Z`))
    ? 'must be an RFC 3339 time, such as 2026-06-15T10:46:03Z'
    : 'has no time zone: add Z or an offset such as +02:00';
}

/** A time, or a bare date as the given edge of that day in UTC. NaN if it is neither. */
export function momentOf(text: string, edge: 'start' | 'end'): number {
  // An unescaped "+" in a query string arrives as a space.
  if (!DATE.test(text)) return instantOf(text.replace(/(:\d\d(?:\.\d+)?) (\d\d:\d\d)$/, '$1+$2'));
  return instantOf(`${text}T00:00:00Z`) + (edge === 'end' ? DAY_MS - 0.001 : 0);
}

export const isoTime = (instant: number): string => new Date(instant).toISOString();

/** Milliseconds in a text that matches DURATION. */
export const durationMs = (duration: string): number => ms(duration as ms.StringValue);
