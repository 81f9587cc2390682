import {
  type BodyOf,
  checkBrackets,
  type ErrorCode,
  type Json,
  LIMITS,
  messageOf,
  parseJson,
  ReadbackError,
  type RouteSpec,
  unstorable,
  validate,
} from '@readback/contracts';
import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream';
import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import type { z } from 'zod';
import { type Ticket, tickets } from './admission';
import type { Call } from './route';
import type { Release } from './shares';

const MIB = 1024 * 1024;
/** A body has this long to begin, and a further second for each so many bytes that have come. */
const GRACE_MS = 15_000;
const SLOWEST_BYTES_PER_SECOND = 32 * 1024;
/** What an object weighs besides its text: many small items cost more than a few large ones. */
const OBJECT_WEIGHT = 128;
/** A body is first taken to inflate to no more than this many times its size. */
const USUAL_INFLATION = 32;

const INFLATERS = new Map([
  ['gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);
const UTF8 = new TextDecoder('utf-8', { fatal: true });

type Inflater = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

const tooLarge = (limit: number) =>
  new ReadbackError('too_large', `a request may have at most ${limit / MIB} MiB, after inflating`);
const unreadable = (cause: unknown) =>
  new ReadbackError('invalid_request', `the body cannot be read: ${messageOf(cause)}`);

function weightOf(body: Buffer): number {
  let objects = 0;
  for (let at = body.indexOf(0x7b); at >= 0 && objects < LIMITS.requestItems; at = body.indexOf(0x7b, at + 1))
    objects++;
  return body.length + OBJECT_WEIGHT * objects;
}

/** The body as it was sent. A sender that is too slow is given up, since it holds room that others may need. */
function receive(raw: IncomingMessage, ticket: Ticket, announced: number, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const start = performance.now();
    // Chunks that are kept until the end would double what a large body takes.
    let body = Buffer.allocUnsafe(announced);
    let size = 0;
    const end = (error?: Error) => {
      clearTimeout(timer);
      unwatch();
      raw.off('data', take);
      if (error) reject(error);
      else resolve(body.subarray(0, size));
    };
    const take = (chunk: Buffer) => {
      try {
        const needed = size + chunk.length;
        if (needed > limit) throw tooLarge(limit);
        ticket.hold(needed);
        if (needed > body.length) body = Buffer.concat([body.subarray(0, size)], Math.min(limit, 2 * needed));
        size += chunk.copy(body, size);
      } catch (error) {
        end(error as Error);
      }
    };
    const checkPace = () => {
      const leftMs = start + GRACE_MS + (1000 * size) / SLOWEST_BYTES_PER_SECOND - performance.now();
      if (leftMs > 0) timer = setTimeout(checkPace, leftMs);
      else end(new ReadbackError('too_slow', `the body came at less than ${SLOWEST_BYTES_PER_SECOND} bytes a second`));
    };
    let timer = setTimeout(checkPace, GRACE_MS);
    const unwatch = finished(raw, (error) => end(error ? unreadable(error) : undefined));
    raw.on('data', take);
  });
}

/** The size is known only afterwards, so inflating takes a turn for as much as it may give. */
async function inflated(sent: Buffer, inflater: Inflater, ticket: Ticket, limit: number): Promise<Buffer> {
  for (const maxOutputLength of new Set([Math.min(limit, USUAL_INFLATION * sent.length + 1), limit])) {
    const release = await ticket.work(maxOutputLength);
    try {
      const body = await inflater(sent, { maxOutputLength });
      ticket.hold(body.length);
      return body;
    } catch (error) {
      if (error instanceof ReadbackError) throw error;
      if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') throw unreadable(error);
    } finally {
      release();
    }
  }
  throw tooLarge(limit);
}

async function admitted({ request }: Pick<Call, 'request'>, limit: number): Promise<[Buffer, Release]> {
  const { headers, raw } = request;
  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  const inflater = INFLATERS.get(encoding);
  if (!inflater && encoding !== 'identity')
    throw new ReadbackError('unsupported_media_type', 'Content-Encoding must be gzip, deflate or br');
  const announced = Number(headers['content-length'] ?? 0);
  if (announced > limit) throw tooLarge(limit);

  const ticket = tickets.get(request)!;
  ticket.hold(announced);
  let body = await receive(raw, ticket, announced, limit);
  if (inflater) body = await inflated(body, inflater, ticket, limit);
  checkBrackets(body);
  return [body, await ticket.work(weightOf(body))];
}

/** A request's body, inflated, once the process has room to parse it and to write what it holds. */
export async function readBytes(call: Pick<Call, 'request'>, limit: number = LIMITS.requestBytes): Promise<Buffer> {
  return (await admitted(call, limit))[0];
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new ReadbackError('invalid_json', 'the body is not valid UTF-8');
  }
}

export function decodeJson(text: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    throw new ReadbackError('invalid_json', `not valid JSON: ${messageOf(error)}`);
  }
}

/** A request's JSON body, validated by its route's schema. */
export async function readBody<R extends RouteSpec & { body: z.ZodType }>(
  call: Call<R>,
  code: ErrorCode = 'invalid_request',
): Promise<BodyOf<R>> {
  const [bytes, endTurn] = await admitted(call, LIMITS.requestBytes);
  // What follows may be a query that takes minutes. The next body is not parsed before this function has returned.
  endTurn();
  const value = decodeJson(decodeText(bytes).trim() || '{}');
  const cause = unstorable(value, LIMITS.eventDepth);
  if (cause) throw new ReadbackError(code, `the body ${cause}`);
  return validate<R['body']>(call.route.body, value, code);
}
