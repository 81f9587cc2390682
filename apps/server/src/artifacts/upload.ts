import { LIMITS, messageOf, name, ReadbackError } from '@readback/contracts';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';

/** An upload that sends nothing for this long is cut off, so that it does not hold its place for ever. */
const SILENCE_MS = 120_000;

/** What clients send when nobody chose a type; the second is curl's. */
const NO_TYPE = /^application\/(octet-stream|x-www-form-urlencoded)\b/i;

/** Refuses, before a byte is read, a request whose body could not be stored as it was meant. */
export function checkHeaders(headers: IncomingHttpHeaders): void {
  if (Number(headers['content-length']) > LIMITS.artifactBytes)
    throw new ReadbackError('too_large', `an artifact may have at most ${LIMITS.artifactBytes / 2 ** 30} GiB`);
  if ((headers['content-encoding']?.toLowerCase() ?? 'identity') !== 'identity')
    throw new ReadbackError('unsupported_media_type', 'an artifact is stored as it is sent: use no Content-Encoding');
  if (/^multipart\/form-data\b/i.test(headers['content-type'] ?? ''))
    throw new ReadbackError('unsupported_media_type', 'send the bytes as the body, and not in a form: try curl -T');
}

export function mediaTypeOf({ 'content-type': type }: IncomingHttpHeaders): string | undefined {
  return !type || NO_TYPE.test(type) ? undefined : name.safeParse(type).data;
}

/** A request's body. A reader that stops early leaves the connection open for the answer. */
export async function* bodyOf(request: IncomingMessage): AsyncGenerator<Buffer> {
  const { socket } = request;
  socket.setTimeout(SILENCE_MS);
  try {
    yield* request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>;
  } catch (error) {
    throw new ReadbackError('invalid_request', `the body cannot be read: ${messageOf(error)}`);
  } finally {
    socket.setTimeout(0);
  }
}
