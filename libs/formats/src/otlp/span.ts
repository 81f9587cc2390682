import { isObject, type Json, type JsonObject, LIMITS, ReadbackError } from '@readback/contracts';
import { listOf, textOf, type Unused } from '../translation';

export type Attributes = ReadonlyMap<string, Json>;

/** A span, the same whichever encoding or spelling it came in. */
export interface Span {
  traceId: string;
  spanId: string;
  parentId?: string;
  name: string;
  /** Nanoseconds since 1970; 0 if not given. */
  start: bigint;
  end: bigint;
  attributes: Attributes;
  resource: Attributes;
  status: 'unset' | 'ok' | 'error';
  statusMessage?: string;
  /** The attributes of the last `exception` event. */
  exception?: Attributes;
}

const objectsIn = (value: Json | undefined): JsonObject[] => listOf(value).filter(isObject);
const member = (value: Json | undefined, key: string): Json | undefined => (isObject(value) ? value[key] : undefined);

function anyValue(value: Json | undefined, depth: number): Json {
  if (!isObject(value)) return null;
  if (depth > LIMITS.eventDepth) throw new RangeError(`an attribute is nested more than ${LIMITS.eventDepth} deep`);
  const { stringValue, boolValue, intValue, doubleValue, bytesValue, arrayValue, kvlistValue } = value;
  if (arrayValue) return listOf(member(arrayValue, 'values')).map((element) => anyValue(element, depth + 1));
  if (kvlistValue) return Object.fromEntries(attributesOf(member(kvlistValue, 'values'), depth + 1));
  // What JSON cannot hold as a number stays as OTLP spells it: a long integer's digits, NaN, Infinity.
  if (typeof intValue === 'string') return Number.isSafeInteger(Number(intValue)) ? Number(intValue) : intValue;
  if (typeof doubleValue === 'string') return Number.isFinite(Number(doubleValue)) ? Number(doubleValue) : doubleValue;
  return stringValue ?? boolValue ?? intValue ?? doubleValue ?? bytesValue ?? null;
}

const attributesOf = (list: Json | undefined, depth = 0): Attributes =>
  new Map(objectsIn(list).map((pair) => [textOf(pair.key) ?? '', anyValue(pair.value, depth)]));

function hexId(span: JsonObject, field: string, digits: number): string {
  const id = span[field];
  if (typeof id === 'string' && id.length === digits && /^[\da-f]+$/i.test(id) && /[^0]/.test(id)) {
    return id.toLowerCase();
  }
  throw new RangeError(`${field} must be ${digits} hex digits, not all zero`);
}

function nanoseconds(span: JsonObject, field: string): bigint {
  const digits = textOf(span[field] ?? 0) ?? '';
  // Up to the year 2223, so that its microseconds are a safe integer.
  if (/^(\d{1,18}|[0-7]\d{18})$/.test(digits)) return BigInt(digits);
  throw new RangeError(`${field} must be a count of nanoseconds since 1970`);
}

function statusOf(code: Json | undefined): Span['status'] {
  if (code === 2 || code === 'STATUS_CODE_ERROR') return 'error';
  if (code === 1 || code === 'STATUS_CODE_OK') return 'ok';
  if (!code || code === 'STATUS_CODE_UNSET') return 'unset';
  throw new RangeError('status.code must be 0, 1 or 2');
}

function readSpan(span: Json, resource: Attributes): Span {
  if (!isObject(span)) throw new RangeError('a span must be an object');
  const exception = objectsIn(span.events).findLast((event) => event.name === 'exception');
  return {
    traceId: hexId(span, 'traceId', 32),
    spanId: hexId(span, 'spanId', 16),
    parentId: textOf(span.parentSpanId)?.toLowerCase(),
    name: textOf(span.name) ?? '',
    start: nanoseconds(span, 'startTimeUnixNano'),
    end: nanoseconds(span, 'endTimeUnixNano'),
    attributes: attributesOf(span.attributes),
    resource,
    status: statusOf(member(span.status, 'code')),
    statusMessage: textOf(member(span.status, 'message')),
    exception: exception && attributesOf(exception.attributes),
  };
}

export const isOtlpRequest = (value: Json): boolean => Array.isArray(member(value, 'resourceSpans'));

function repeated(holder: Json, field: string): Json[] {
  const list = isObject(holder) && (holder[field] ?? []);
  if (Array.isArray(list)) return list;
  throw new ReadbackError('invalid_request', `not an OTLP trace request: expected an object with a list "${field}"`);
}

const MAX_BAD_SPANS = 100_000;

/** The spans of an `ExportTraceServiceRequest` in OTLP's JSON form. A bad span does not spoil the others. */
export function readSpans(request: Json): { spans: Span[]; unused: Unused[] } {
  const spans: Span[] = [];
  const unused: Unused[] = [];
  for (const group of repeated(request, 'resourceSpans')) {
    let resource: Attributes | undefined;
    for (const span of repeated(group, 'scopeSpans').flatMap((scope) => repeated(scope, 'spans'))) {
      try {
        resource ??= attributesOf(member(member(group, 'resource'), 'attributes'));
        spans.push(readSpan(span, resource));
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        unused.push({ where: `span ${spans.length + unused.length + 1}`, reason: error.message });
        if (unused.length > MAX_BAD_SPANS) {
          const message = `more than ${MAX_BAD_SPANS} spans are malformed; the last: ${error.message}`;
          throw new ReadbackError('invalid_request', message);
        }
      }
    }
  }
  return { spans, unused };
}
