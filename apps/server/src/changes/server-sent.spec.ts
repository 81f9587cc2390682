import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { dropIfStalled } from '../http/stalled';
import { sendEvents } from './server-sent';

/** Sends without end to a client that reads nothing, and gives how many messages were taken from the source. */
async function sendToDeafReader(patienceMs, onMessage = (_stop) => {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = get({ host: '127.0.0.1', port: server.address().port }, (answer) => answer.on('error', () => {}));
  client.on('error', () => {});
  const [, response] = await once(server, 'request');
  const stop = new AbortController();
  response.once('close', () => stop.abort());
  let taken = 0;
  async function* endless() {
    for (; ; taken++) {
      onMessage(stop);
      yield 'x'.repeat(2 ** 20);
    }
  }
  dropIfStalled(response, patienceMs);
  await sendEvents(response, endless(), stop.signal);
  client.destroy();
  server.close();
  return { taken, dropped: response.destroyed };
}

test('a reader that takes nothing is dropped, and no more is read for it than its socket holds', async () => {
  const { taken, dropped } = await sendToDeafReader(200);
  expect(dropped).toBe(true);
  expect(taken).toBeLessThan(100);
});

test('such a reader does not hold up a stop', async () => {
  expect(await sendToDeafReader(3_600_000, (stop) => setImmediate(() => stop.abort()))).toMatchObject({
    dropped: true,
  });
});
