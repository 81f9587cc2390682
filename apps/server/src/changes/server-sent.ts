import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Message } from './feed';

export const EVENT_STREAM_HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  'cache-control': 'no-store, no-transform',
  // nginx would otherwise hold messages back.
  'x-accel-buffering': 'no',
};

const PATIENCE_MS = 30_000;

const textOf = (message: Message): string =>
  'event' in message
    ? `id: ${message.id}\nevent: ${message.event}\ndata: ${JSON.stringify(message.data)}\n\n`
    : `: heartbeat\nid: ${message.id}\n\n`;

/**
 * Sends messages as Server-Sent Events, no faster than they are read. A reader that takes nothing for `patienceMs`,
 * or holds things up once `signal` has aborted, is cut off; it loses nothing, since it can resume.
 */
export async function sendEvents(
  response: ServerResponse,
  messages: AsyncIterable<Message>,
  signal: AbortSignal,
  patienceMs = PATIENCE_MS,
): Promise<void> {
  const drop = () => response.destroy();
  try {
    for await (const message of messages) {
      if (response.write(textOf(message))) continue;
      const timer = setTimeout(drop, patienceMs);
      await once(response, 'drain', { signal }).finally(() => clearTimeout(timer));
    }
    response.end();
  } catch (error) {
    drop();
    if (!signal.aborted) throw error;
  }
}
