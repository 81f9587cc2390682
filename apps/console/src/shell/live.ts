import type { Readback } from '@readback/sdk';
import { type QueryClient, useQueryClient } from '@tanstack/react-query';
import { useEffect, useState, useSyncExternalStore } from 'react';
import { useSession } from './session';

/** After reading again, the console rests this many times as long as that took, so a busy log costs the server little. */
const REST_FACTOR = 3;
const [SHORTEST_REST_MS, LONGEST_REST_MS] = [400, 15_000];
/** Claims grow stale and overdue with no new entry. */
const LONGEST_QUIET_MS = 30_000;
const RECONNECT_MS = 1_000;

const rest = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

async function readAgain(queries: QueryClient): Promise<void> {
  const started = performance.now();
  // A read that is under way may be from before the change.
  await queries.refetchQueries({ fetchStatus: 'fetching' }, { cancelRefetch: false });
  await queries.invalidateQueries({}, { cancelRefetch: false });
  await rest(Math.min(LONGEST_REST_MS, Math.max(SHORTEST_REST_MS, REST_FACTOR * (performance.now() - started))));
}

async function nextChange(client: Readback, after_seq: number, ended: AbortSignal): Promise<void> {
  const signal = AbortSignal.any([ended, AbortSignal.timeout(LONGEST_QUIET_MS)]);
  const changes = client.changes.follow({ after_seq }, { signal });
  await changes.next();
  await changes.return();
}

async function follow(client: Readback, queries: QueryClient, ended: AbortSignal, tell: (live: boolean) => void) {
  while (!ended.aborted) {
    try {
      const queryFn = () => client.events.list({ limit: 1, order: 'newest' });
      const { as_of_seq } = await queries.fetchQuery({ queryKey: ['head'], queryFn });
      tell(true);
      await readAgain(queries);
      await nextChange(client, as_of_seq, ended);
    } catch {
      tell(false);
      await rest(RECONNECT_MS);
    }
  }
}

function onVisibility(listener: () => void) {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

/** Keeps what is on screen up to date, and says whether it can. A hidden tab gives its connection back. */
export function useLive(): boolean {
  const [{ client }, queries] = [useSession(), useQueryClient()];
  const [connected, setConnected] = useState(true);
  const hidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => {
    if (hidden) return;
    const ending = new AbortController();
    void follow(client, queries, ending.signal, setConnected);
    return () => ending.abort();
  }, [client, queries, hidden]);
  return connected;
}
