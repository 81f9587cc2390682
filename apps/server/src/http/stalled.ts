import type { ServerResponse } from 'node:http';

const STALL_MS = 30_000;

/** Cuts off a client that leaves an answer unread for a while. One that is only waiting for more is left alone. */
export function dropIfStalled(response: ServerResponse, stallMs = STALL_MS): void {
  response.setTimeout(stallMs, () => response.writableLength > 0 && response.destroy());
}
