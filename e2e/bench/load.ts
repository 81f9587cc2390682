import type { Claim, Page } from '@readback/contracts';
import { Pool } from 'undici';
import type { Api } from '../src/testing/api';
import { timed } from './scenario';

/** Publishes events, `size` a request, from some clients at once. Gives the events a second. */
export async function publishAll({ url, key }: Api, events: string[], size: number, clients: number): Promise<number> {
  const bodies: Buffer[] = [];
  for (let at = 0; at < events.length; at += size) bodies.push(Buffer.from(`[${events.slice(at, at + size).join()}]`));
  const pool = new Pool(url, { connections: clients });
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const queue = bodies.values();
  const client = async () => {
    for (const body of queue) {
      const response = await pool.request({ method: 'POST', path: '/v1/evidence', headers, body });
      const text = await response.body.text();
      if (response.statusCode !== 200 || !text.endsWith('"rejected":[]}'))
        throw new Error(`a publish answered ${response.statusCode}: ${text.slice(-300)}`);
    }
  };
  const seconds = await timed(() => Promise.all(Array.from({ length: clients }, client)));
  await pool.close();
  return events.length / seconds;
}

export const lastSeq = async (api: Api): Promise<number> =>
  ((await api.get('/v1/claims', { limit: 1 })) as Page<Claim>).as_of_seq;

/** Throws unless the ledger has grown by `events` since `before`, and every claim in it is supported. */
export async function checkGraded(api: Api, before: number, events: number): Promise<void> {
  const added = (await lastSeq(api)) - before;
  if (added !== events) throw new Error(`${events} events were published, but the ledger has ${added}`);
  let claims = 0;
  for (let cursor: string | null = ''; cursor !== null;) {
    const page = (await api.get('/v1/claims', {
      limit: 1000,
      status: 'supported',
      ...(cursor && { cursor }),
    })) as Page<Claim>;
    claims += page.items.filter(({ seq }) => seq > before).length;
    cursor = page.next;
  }
  if (claims !== events / 4) throw new Error(`${events / 4} claims were published, but ${claims} are supported`);
}

/** `publishAll`, then `checkGraded`. */
export async function gradedRate(api: Api, events: string[], size = 1000, clients = 4): Promise<number> {
  const before = await lastSeq(api);
  const rate = await publishAll(api, events, size, clients);
  await checkGraded(api, before, events.length);
  return rate;
}
