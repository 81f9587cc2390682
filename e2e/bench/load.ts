import type { Claim, Overview, Page } from '@readback/contracts';
import type { Api } from '../src/testing/api';
import { generate, type Shape } from './events';
import { post, sendAll } from './wire';

/** The requests that publish some events, `size` in each. */
export const publishes = ({ key }: Api, events: string[], size: number): Buffer[] =>
  Array.from({ length: Math.ceil(events.length / size) }, (_, at) =>
    post(
      '/v1/evidence',
      { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      `[${events.slice(at * size, (at + 1) * size).join()}]`,
    ),
  );

/** Seconds until every one of the requests has been accepted whole. */
export const accept = ({ url }: Api, requests: Buffer[], clients: number): Promise<number> =>
  sendAll(url, requests, clients, '"rejected":[]}');

/** Publishes events, `size` a request, from some clients at once. Gives the events a second. */
export const publishAll = async (api: Api, events: string[], size = 1000, clients = 4): Promise<number> =>
  events.length / (await accept(api, publishes(api, events, size), clients));

/** The most events that the generator holds at once. */
const LOAD_EVENTS = 100_000;

/** `publishAll` of any number of fresh events. The time that it takes to make them does not count. */
export async function publishLoads(api: Api, count: number, shape?: Shape): Promise<number> {
  let seconds = 0;
  for (let left = count; left > 0; left -= LOAD_EVENTS)
    seconds += await accept(api, publishes(api, generate(Math.min(left, LOAD_EVENTS), shape), 1000), 4);
  return count / seconds;
}

export const lastSeq = async (api: Api): Promise<number> =>
  ((await api.get('/v1/claims', { limit: 1 })) as Page<Claim>).as_of_seq;

/** Throws unless the ledger has grown by `events` since `before`, and has as many more supported claims as `claims`. */
export async function checkGraded(api: Api, before: number, events: number, claims = events / 4): Promise<void> {
  const overview = (query = {}) => api.get('/v1/overview', query) as Promise<Overview>;
  const [then, now] = [await overview({ as_of_seq: before }), await overview()];
  const [added, supported] = [now.as_of_seq - before, now.counts.supported - then.counts.supported];
  if (added !== events) throw new Error(`${events} events were published, but the ledger has ${added}`);
  if (supported !== claims) throw new Error(`${claims} claims were made, but ${supported} are supported`);
}

/** `publishAll`, then `checkGraded`. */
export async function gradedRate(api: Api, events: string[], size?: number, clients?: number): Promise<number> {
  const before = await lastSeq(api);
  const rate = await publishAll(api, events, size, clients);
  await checkGraded(api, before, events.length);
  return rate;
}
