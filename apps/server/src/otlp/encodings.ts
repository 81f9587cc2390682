import { type Json, ReadbackError } from '@readback/contracts';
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

/** An empty object takes three bytes to send and sixty to hold. */
const MAX_BRACKETS = 4_000_000;

function jsonRequest(bytes: Buffer): Json {
  let brackets = 0;
  if (bytes.length > MAX_BRACKETS) {
    for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0x7b || bytes[at] === 0x5b) brackets++;
  }
  if (brackets > MAX_BRACKETS)
    throw new ReadbackError('too_large', `a request may have at most ${MAX_BRACKETS} opening brackets`);
  return decodeJson(decodeText(bytes) || '{}');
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
    request: jsonRequest,
    response: (response) => Buffer.from(JSON.stringify(response)),
    failure: (message) => Buffer.from(JSON.stringify({ message })),
  },
];

export function encodingOf({ headers }: FastifyRequest): Encoding | undefined {
  const given = headers['content-type']?.split(';')[0]!.trim().toLowerCase();
  return ENCODINGS.find(({ mediaType }) => mediaType === given);
}
