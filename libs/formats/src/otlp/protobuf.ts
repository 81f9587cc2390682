import { type JsonObject, messageOf, ReadbackError } from '@readback/contracts';
import protobuf from 'protobufjs';
import type { Unused } from '../translation';

// The fields of opentelemetry-proto's trace, common and collector messages that are read or written here, and
// google.rpc.Status. A decoder passes over the others.
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Request { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { repeated Span spans = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5;
    fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8;
    repeated KeyValue attributes = 9; repeated Event events = 11; SpanStatus status = 15;
  }
  message Event { string name = 2; repeated KeyValue attributes = 3; }
  message SpanStatus { string message = 2; int32 code = 3; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      ArrayValue array_value = 5; KeyValueList kvlist_value = 6; bytes bytes_value = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected_spans = 1; string error_message = 2; }
  message Status { string message = 2; }
`);

const ID_FIELDS = ['traceId', 'spanId', 'parentSpanId'] as const;
interface Decoded {
  resourceSpans?: { scopeSpans?: { spans?: Partial<Record<(typeof ID_FIELDS)[number], string>>[] }[] }[];
}

/** An empty message takes two bytes to send and a hundred to hold. */
const MAX_FIELDS = 8_000_000;

function boundedReader(bytes: Uint8Array): protobuf.Reader {
  const reader = protobuf.Reader.create(bytes);
  const readTag = reader.tag.bind(reader);
  let fields = 0;
  reader.tag = () => {
    if (++fields > MAX_FIELDS) throw new ReadbackError('too_large', `a request may have at most ${MAX_FIELDS} fields`);
    return readTag();
  };
  return reader;
}

/** A protobuf `ExportTraceServiceRequest` in OTLP's JSON form. Throws a ReadbackError if it is malformed. */
export function decodeTraceRequest(bytes: Uint8Array): JsonObject {
  const type = root.lookupType('Request');
  let request: Decoded;
  try {
    request = type.toObject(type.decode(boundedReader(bytes)), { longs: String, bytes: String, json: true });
  } catch (cause) {
    if (cause instanceof ReadbackError) throw cause;
    throw new ReadbackError('invalid_request', `not a protobuf OTLP trace request: ${messageOf(cause)}`, { cause });
  }
  // OTLP's JSON departs from protobuf's own in writing ids as hex.
  for (const scope of request.resourceSpans?.flatMap((group) => group.scopeSpans ?? []) ?? []) {
    for (const span of scope.spans ?? []) {
      for (const field of ID_FIELDS) span[field] &&= Buffer.from(span[field], 'base64').toString('hex');
    }
  }
  return request as JsonObject;
}

export interface TraceResponse {
  partialSuccess?: { rejectedSpans: string; errorMessage: string };
}

const REASONS_SHOWN = 5;

/** The `ExportTraceServiceResponse`, in OTLP's JSON form, for one entry of `rejected` per rejected span. */
export function traceResponse(rejected: Unused[]): TraceResponse {
  if (rejected.length === 0) return {};
  const reasons = rejected.slice(0, REASONS_SHOWN).map(({ where, reason }) => `${where}: ${reason}`);
  return { partialSuccess: { rejectedSpans: String(rejected.length), errorMessage: reasons.join('; ') } };
}

function encode(name: string, value: object): Uint8Array {
  const type = root.lookupType(name);
  return type.encode(type.fromObject(value)).finish();
}

export const encodeTraceResponse = (response: TraceResponse): Uint8Array => encode('Response', response);

/** The body of a 4xx or 5xx answer to a protobuf request: a `google.rpc.Status`. */
export const encodeTraceFailure = (message: string): Uint8Array => encode('Status', { message });
