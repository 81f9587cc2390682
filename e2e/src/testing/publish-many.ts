import type { Api } from './api';
import { eventually } from './eventually';

/** Publishes a large batch and waits until it is in the ledger, since a busy cluster may only have queued it. */
export async function publishMany(api: Api, items: unknown[]) {
  const accepted = await api.publish(...items);
  await eventually(
    () => api.request('GET', `/v1/events/${accepted.at(-1).id}`),
    ({ status }) => status === 200,
  );
  return accepted;
}
