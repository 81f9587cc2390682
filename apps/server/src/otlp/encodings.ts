import { type Json } from '@readback/contracts';
import { decodeTraceRequest, encodeTraceFailure, encodeTraceResponse, type TraceResponse } from '@readback/formats';
import type { FastifyRequest } from 'fastify';
import { decodeJson, decodeText } from '../http/body';

/** OTLP answers in the encoding of the request, failures included. */
export interface Encoding {
  mediaType: string;
  request(bytes: Buffer): Json;
  response(response: TraceResponse): Buffer;
  /** A `google.rpc.Status`. */
  failure(message: string): Buffer;
}

const ENCODINGS: Encoding[] = [
  {
    mediaType: 'application/x-protobuf',
    request: decodeTraceRequest,
    response: (response) => Buffer.from(encodeTraceResponse(response)),
    failure: (message) => Buffer.from(encodeTraceFailure(message)),
  },
  {
    mediaType: 'application/json',
    request: (bytes) => decodeJson(decodeText(bytes) || '{}'),
    response: (response) => Buffer.from(JSON.stringify(response)),
    failure: (message) => Buffer.from(JSON.stringify({ message })),
  },
];

export function encodingOf({ headers }: FastifyRequest): Encoding | undefined {
  const given = headers['content-type']?.split(';')[0]!.trim().toLowerCase();
  return ENCODINGS.find(({ mediaType }) => mediaType === given);
}
