import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { timed } from './scenario';

const HEAD_END = '\r\n\r\n';
const LAST_CHUNK = '\r\n0\r\n\r\n';

/** A POST as the bytes that go on the wire. */
export function post(path: string, headers: Record<string, string>, body: Buffer | string): Buffer {
  const fields = Object.entries({ host: 'localhost', 'content-length': Buffer.byteLength(body), ...headers });
  const head = [`POST ${path} HTTP/1.1`, ...fields.map(([name, value]) => `${name}: ${value}`)].join('\r\n');
  return Buffer.concat([Buffer.from(head + HEAD_END), Buffer.from(body)]);
}

/** Sends requests one after another, until the queue that it shares with others is empty. */
const drain = (socket: Socket, queue: Iterator<Buffer, undefined>, ending: string) =>
  new Promise<void>((resolve, reject) => {
    let [parts, received, length] = [new Array<Buffer>(), 0, NaN];
    const send = () => {
      [parts, received, length] = [[], 0, NaN];
      const { value } = queue.next();
      if (value) socket.write(value);
      else resolve();
    };
    socket.on('error', reject).on('close', () => reject(new Error('the server closed a connection')));
    socket.on('data', (part: Buffer) => {
      parts.push(part);
      if ((received += part.length) < length) return;
      const text = Buffer.concat(parts).toString('latin1');
      const bodyAt = text.indexOf(HEAD_END) + HEAD_END.length;
      if (bodyAt < HEAD_END.length) return;
      length = bodyAt + Number(/^content-length: (\d+)/im.exec(text.slice(0, bodyAt))?.[1]);
      if (Number.isNaN(length) ? !text.endsWith(LAST_CHUNK) : received < length) return;
      if (text.startsWith('HTTP/1.1 200') && text.endsWith(ending)) send();
      else reject(new Error(`the server answered ${text.slice(0, 12)}: ${text.slice(bodyAt).slice(-300)}`));
    });
    send();
  });

/**
 * Seconds to send requests over some connections at once. Each answer must be a 200 that ends in `ending`.
 * It speaks just enough HTTP for that, since the generator shares its cores with the server.
 */
export async function sendAll(url: string, requests: Buffer[], clients: number, ending = ''): Promise<number> {
  const { hostname: host, port } = new URL(url);
  const sockets = Array.from({ length: clients }, () => connect({ host, port: Number(port), noDelay: true }));
  try {
    await Promise.all(sockets.map((socket) => once(socket, 'connect')));
    const queue = requests.values();
    return await timed(() => Promise.all(sockets.map((socket) => drain(socket, queue, ending))));
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}
