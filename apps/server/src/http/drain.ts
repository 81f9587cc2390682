import type { Server } from 'node:http';
import type { Socket } from 'node:net';

/** How long a stop waits for requests under way before it cuts their connections. */
const DRAIN_MS = 15_000;
const SWEEP_MS = 50;

/** Gives a function that runs `close` while it ends each connection as soon as that carries no request. */
export function draining(http: Server): (close: () => Promise<void>) => Promise<void> {
  const sockets = new Set<Socket>();
  http.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  const sweep = () => {
    http.closeIdleConnections();
    // Node does not count as idle a connection that has yet to send anything.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  };
  return (close) => {
    const timers = [setInterval(sweep, SWEEP_MS), setTimeout(() => http.closeAllConnections(), DRAIN_MS)];
    return close().finally(() => timers.forEach(clearTimeout));
  };
}
