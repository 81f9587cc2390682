import type { Accepted, Claim, Page } from '@readback/contracts';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Pool } from 'undici';
import { eventually } from '../src/testing/eventually';
import { startServer } from '../src/testing/server';
import { publishAll } from './load';
import { inMs, latency, perSecond, type Scenario, timed } from './scenario';

const CONNECTIONS = 16;

async function bareRate(origin: string, count: number): Promise<number> {
  const pool = new Pool(origin, { connections: CONNECTIONS });
  let next = 0;
  const client = async () => {
    while (next < count) await (await pool.request({ method: 'GET', path: `/${next++}` })).body.json();
  };
  const seconds = await timed(() => Promise.all(Array.from({ length: CONNECTIONS }, client)));
  await pool.close();
  return count / seconds;
}

/** Claims that are verified against a local service which answers at once. */
export const readBacks: Scenario = async ({ events }) => {
  const system = createServer((_, response) => response.end('{"status":"blocked"}'));
  await once(system.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(system.address() as AddressInfo).port}`;
  const server = await startServer({
    config: { capabilities: { card: { method: 'api', url: `${origin}/{entity}` } } },
  });
  try {
    const { admin } = server;
    await admin.apply({
      id: 'blocked',
      verification: { after: [{ capability: 'card', expect: { status: 'blocked' } }] },
    });
    const claimOn = (entity: string) => ({ summary: 'The card is blocked.', control: 'blocked', entity });

    const count = Math.ceil(events / 8);
    const seconds = await timed(async () => {
      await publishAll(
        admin,
        Array.from({ length: count }, (_, n) => JSON.stringify(claimOn(`card_${n}`))),
        1000,
        1,
      );
      await eventually(
        () => admin.get('/v1/claims', { status: 'uncertain', limit: 1 }) as Promise<Page<Claim>>,
        ({ items }) => items.length === 0,
        300_000,
      );
    });
    const verified = (await admin.all('/v1/claims', { level: 'verified', limit: 1000 })).length;
    if (verified !== count) throw new Error(`${verified} of ${count} claims were verified`);

    const lone = await latency((n) => admin.publish({ summary: `Note ${n}` }));
    const settled = await latency(async (n) => {
      const [{ id }] = (await admin.publish(claimOn(`late_${n}`))) as [Accepted];
      if (((await admin.get(`/v1/claims/${id}`, { wait: '10s' })) as Claim).level !== 'verified')
        throw new Error('a claim was not verified');
    });
    return [
      {
        work: 'Read-backs, publishing included',
        measured: perSecond(count / seconds, 'claims'),
        ratio: count / seconds / (await bareRate(origin, count)),
        of: 'a bare client',
        target: { atLeast: 0.25 },
      },
      {
        work: 'Publish to verified',
        measured: `${inMs(settled)} (publish: ${inMs(lone)})`,
        ratio: settled / lone,
        of: 'one publish',
        target: { atMost: 5 },
      },
    ];
  } finally {
    await server.stop();
    system.close().closeAllConnections();
  }
};
