import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Delivers every request to `target`, and cuts the connection in place of the first `losses` answers. */
export async function lossyProxy(target, losses) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const isLost = bodies.push(body) <= losses;
    const { authorization, 'content-type': type = 'application/json' } = request.headers;
    const headers = { authorization, 'content-type': type };
    const answer = await fetch(target + request.url, { method: request.method, headers, body: body || undefined });
    const answered = await answer.text();
    if (isLost) response.destroy();
    else response.writeHead(answer.status).end(answered);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    bodies,
    close: () => server.close().closeAllConnections(),
  };
}
