import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { LOOPBACK } from '../../stack/ports';
import type { Site } from '../../stack/service';
import type { Fault } from './fault';

/**
 * - `cut` resets every connection, and each new one.
 * - `stall` holds all bytes, and delivers them late, also those of a client that has given up.
 * - `mute` delivers the requests, loses the answers, and ends in a reset: the client cannot know what was done.
 * - `hang` leaves each connection of that time open and dead for ever, as a failover does. Later ones work.
 */
const HARMS = ['cut', 'stall', 'mute', 'hang'] as const;
type Harm = (typeof HARMS)[number];

export interface Proxy {
  port: number;
  /** Gives the cure. */
  harm(harm: Harm): () => void;
}

/** Forwards TCP from a loopback port to another. */
export async function startProxy(site: Pick<Site, 'onStop'>, to: number): Promise<Proxy> {
  const sockets = new Set<Socket>();
  const dead = new WeakSet<Socket>();
  const harms = new Set<Harm>();
  const held: (() => void)[] = [];
  const pass = (step: () => void) => (harms.has('stall') ? held.push(step) : step());
  // Node fails to reset a socket that it is shutting down, and then never closes it.
  const resetAll = () =>
    sockets.forEach((socket) => (socket.writableEnded ? socket.destroy() : socket.resetAndDestroy()));

  function forward(from: Socket, onto: Socket, isAnswer: boolean) {
    sockets.add(from.setNoDelay());
    if (harms.has('hang')) dead.add(from);
    from.on('error', () => {});
    from.on('data', (bytes) => dead.has(from) || (isAnswer && harms.has('mute')) || pass(() => onto.write(bytes)));
    from.on('close', () => {
      sockets.delete(from);
      if (!dead.has(from)) pass(() => onto.end());
    });
  }

  const server = createServer((client) => {
    if (harms.has('cut')) return void client.resetAndDestroy();
    const upstream = connect(to, LOOPBACK);
    forward(client, upstream, false);
    forward(upstream, client, true);
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  site.onStop(() => {
    server.close();
    return Promise.resolve(resetAll());
  });
  return {
    port: (server.address() as AddressInfo).port,
    harm(harm) {
      harms.add(harm);
      if (harm === 'cut') resetAll();
      if (harm === 'hang') sockets.forEach((socket) => dead.add(socket));
      return () => {
        harms.delete(harm);
        if (harm === 'mute') resetAll();
        for (const step of held.splice(0)) pass(step);
      };
    },
  };
}

/** Puts a proxy before the server of a URL, and gives the URL by way of it. */
export async function behindProxy(site: Pick<Site, 'onStop'>, url: string): Promise<Proxy & { url: string }> {
  const { port } = new URL(url);
  const proxy = await startProxy(site, Number(port));
  return { ...proxy, url: url.replace(`${LOOPBACK}:${port}`, `${LOOPBACK}:${proxy.port}`) };
}

export const proxyFaults = (target: string, proxiesOf: () => Proxy[]): Fault[] =>
  HARMS.map((kind) => ({
    kind,
    target,
    inject() {
      const cures = proxiesOf().map((proxy) => proxy.harm(kind));
      return () => cures.forEach((cure) => cure());
    },
  }));
