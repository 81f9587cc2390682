import {
  type BodyOf,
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
import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import type { z } from 'zod';
import type { Call } from './route';

const MIB = 1024 * 1024;
/** What the bodies of all requests under way may add up to, and those of one workspace. */
const HELD_BYTES = 128 * MIB;
const HELD_BYTES_PER_WORKSPACE = 48 * MIB;

const INFLATERS = new Map([
  ['gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);
const UTF8 = new TextDecoder('utf-8', { fatal: true });

type Incoming = Pick<Call, 'request' | 'reply'> & { caller?: { workspace: string } };

let held = 0;
const heldBy = new Map<string, number>();

/** Counts bytes against the budgets until the response is over. A request that is alone is never refused. */
function holder({ reply, caller }: Incoming): (bytes: number) => void {
  const workspace = caller?.workspace ?? '';
  let own = 0;
  const add = (bytes: number) => {
    [own, held] = [own + bytes, held + bytes];
    heldBy.set(workspace, (heldBy.get(workspace) ?? 0) + bytes);
  };
  reply.raw.once('close', () => add(-own));
  return (bytes) => {
    if (reply.raw.closed) throw new ReadbackError('invalid_request', 'the client has gone');
    if (held - own > HELD_BYTES || (heldBy.get(workspace) ?? 0) - own > HELD_BYTES_PER_WORKSPACE) {
      throw new ReadbackError('overloaded', 'too many requests are under way; try again shortly');
    }
    add(bytes);
  };
}

/** A request's body, inflated. It is read only after the key was checked. */
export async function readBytes(call: Incoming, limit: number = LIMITS.requestBytes): Promise<Buffer> {
  const { headers, raw } = call.request;
  const tooLarge = () =>
    new ReadbackError('too_large', `a request may have at most ${limit / MIB} MiB, after inflating`);
  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  const inflater = INFLATERS.get(encoding);
  if (!inflater && encoding !== 'identity')
    throw new ReadbackError('unsupported_media_type', 'Content-Encoding must be gzip, deflate or br');
  if (Number(headers['content-length']) > limit) throw tooLarge();

  const hold = holder(call);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of raw.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > limit) throw tooLarge();
      hold(chunk.length);
      chunks.push(chunk);
    }
    const sent = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
    if (!inflater) return sent;
    hold(limit);
    const inflated = await inflater(sent, { maxOutputLength: limit });
    hold(inflated.length - limit);
    return inflated;
  } catch (error) {
    if (error instanceof ReadbackError) throw error;
    throw error instanceof RangeError
      ? tooLarge()
      : new ReadbackError('invalid_request', `the body cannot be read: ${messageOf(error)}`);
  }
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
  const value = decodeJson(decodeText(await readBytes(call)).trim() || '{}');
  const cause = unstorable(value, LIMITS.eventDepth);
  if (cause) throw new ReadbackError(code, `the body ${cause}`);
  return validate<R['body']>(call.route.body, value, code);
}
