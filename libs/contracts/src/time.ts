import ms from 'ms';

const TIMESTAMP = /^(\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d):([0-5]\d|60)(\.\d+)?([Zz]|[+-]\d\d:\d\d)$/;
const DATE = /^\d{4}-\d\d-\d\d$/;
export const DURATION = /^\d{1,9}(\.\d{1,3})?(ms|s|m|h|d)$/;
const DAY_MS = 86_400_000;

/** The last minute that was read, since neighbouring events share theirs. */
let known = { minute: '', zone: '', start: NaN };

function startOf(minute: string, zone: string): number {
  const [date, time] = [minute.slice(0, 10), minute.slice(11)];
  // Date.parse rolls 30 February over into March, and takes 24:00 for midnight.
  if (new Date(date).getUTCDate() !== Number(date.slice(8)) || time.startsWith('24')) return NaN;
  return Date.parse(`${date}T${time}:00${zone.toUpperCase()}`);
}

/** Milliseconds since 1970, fraction included, of an RFC 3339 time; NaN for anything else. */
export function instantOf(timestamp: string): number {
  const parts = TIMESTAMP.exec(timestamp);
  if (!parts) return NaN;
  const minute = parts[1]!;
  const zone = parts[4]!;
  if (minute !== known.minute || zone !== known.zone) known = { minute, zone, start: startOf(minute, zone) };
  return known.start + Number(parts[2]) * 1000 + Number(parts[3] ?? 0) * 1000;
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
