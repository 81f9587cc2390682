import type { Change } from '@readback/contracts';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';

export const EVENT_STREAM_HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  'cache-control': 'no-store, no-transform',
  // nginx would otherwise hold messages back.
  'x-accel-buffering': 'no',
};

export const textOf = ({ id, event, data }: Change): string =>
  `id: ${id}\nevent: ${event}\ndata: ${JSON.stringify(data)}\n\n`;

/** Says that nothing before an id is left to tell. */
export const heartbeat = (id: string): string => `: heartbeat\nid: ${id}\n\n`;

/**
 * Sends texts no faster than they are read. A reader that holds things up once `signal` has aborted is cut off; it
 * loses nothing, since it can resume.
 */
export async function sendEvents(
  response: ServerResponse,
  texts: AsyncIterable<string>,
  signal: AbortSignal,
): Promise<void> {
  try {
    for await (const text of texts) if (!response.write(text)) await once(response, 'drain', { signal });
    response.end();
  } catch (error) {
    response.destroy();
    if (!signal.aborted) throw error;
  }
}
