import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

/** How the bank treats a request to block a card. */
export type Behaviour = 'works' | 'fails' | 'loses the write';

/** A small bank with its own state: `GET /cards/:id` and `POST /cards/:id/block`. */
export async function startBank() {
  const cards = new Map<string, { status: 'active' | 'blocked'; behaviour: Behaviour }>([
    ['card_1', { status: 'active', behaviour: 'works' }],
  ]);

  function answer(method: string | undefined, path = ''): [number, object] {
    const [, id = '', block] = /^\/cards\/(\w+)(\/block)?$/.exec(path) ?? [];
    const card = cards.get(id);
    if (!card) return [404, { error: 'no such card' }];
    if (!block) return [200, { id, status: card.status }];
    if (method !== 'POST') return [405, { error: 'use POST' }];
    if (card.behaviour === 'fails') return [503, { error: 'the card processor timed out' }];
    if (card.behaviour === 'works') card.status = 'blocked';
    return [200, { blocked: true }];
  }

  const server = createServer((request, response) => {
    const [status, body] = answer(request.method, request.url);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    issue: (id: string, behaviour: Behaviour) => void cards.set(id, { status: 'active', behaviour }),
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export type Bank = Awaited<ReturnType<typeof startBank>>;
