import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * An HTTP service that answers `/<anything>/<entity>` from `states`: an object is the state, a number an HTTP status,
 * a function answers for itself, and no entry is a 404.
 */
export async function startSystem() {
  const states = new Map<string, unknown>([['probe', { status: 'active' }]]);
  const requests: { url: string; headers: object }[] = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url!, headers: request.headers });
    const [, folder, entity = ''] = request.url!.split('/');
    const state = folder === 'mistyped' ? 404 : (states.get(decodeURIComponent(entity)) ?? 404);
    if (typeof state === 'function') state(response);
    else if (typeof state === 'number') response.writeHead(state).end();
    else response.end(JSON.stringify(state));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    states,
    requests,
    readsOf: (entity: string) => requests.filter(({ url }) => url.endsWith(`/${entity}`)).length,
    stop: () => server.close().closeAllConnections(),
  };
}
