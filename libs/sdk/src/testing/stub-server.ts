import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

export const problem = (status, code, retryable, headers = {}) => ({
  status,
  headers,
  json: { code, retryable, detail: `the server says ${code}` },
});

export const acceptAll = ({ body }) => ({
  json: {
    accepted: JSON.parse(body).items.map((_, index) => ({ index, id: `id-${index}`, seq: index, duplicate: false })),
    rejected: [],
  },
});

/** A loopback server for one test. `answer(request, index)` gives `{ status, headers, json | text }`, or 'drop'. */
export async function stubServer(answer = acceptAll) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await text(incoming),
    };
    const reply = await answer(request, requests.push(request) - 1);
    if (reply === 'drop') response.destroy();
    else response.writeHead(reply.status ?? 200, reply.headers).end(reply.text ?? JSON.stringify(reply.json));
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    options: { url: `http://127.0.0.1:${server.address().port}`, key: 'secret-key' },
    requests,
    items: () =>
      requests.filter(({ method, body }) => method === 'POST' && body).flatMap(({ body }) => JSON.parse(body).items),
    close: () => once(server.close(), 'close'),
  };
}
