import { useMemo, useSyncExternalStore } from 'react';

export type Params = Record<string, string | undefined>;

/** Where the console is. It all lives in the fragment, so no search or name reaches a proxy's log. */
export interface Address {
  path: string;
  params: Params;
}

/** The moment that every view reads: the API's own parameters. */
export interface Moment {
  as_of?: string;
  as_of_seq?: string;
  view?: string;
}

export const PRESENT: Moment = { as_of: undefined, as_of_seq: undefined, view: undefined };

export function addressOf(fragment: string): Address {
  const [, path = '', query] = /^#?\/?([^?]*)\??(.*)$/s.exec(fragment)!;
  return { path: `/${path}`, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** Parameters that are empty are left out. */
export function fragmentOf({ path, params }: Address): string {
  const query = new URLSearchParams(Object.entries(params).filter((pair): pair is [string, string] => !!pair[1]));
  return query.size > 0 ? `#${path}?${query}` : `#${path}`;
}

const momentIn = ({ as_of, as_of_seq, view }: Params): Moment => ({ as_of, as_of_seq, view });

export const isPresent = ({ as_of, as_of_seq, view }: Moment): boolean => !(as_of ?? as_of_seq ?? view);

/** Another page at the same moment or, without a path, this page with some parameters changed. */
export const onward = (from: Address, path: string | undefined, params: Params = {}): string =>
  fragmentOf({
    path: path ?? from.path,
    params: { ...(path === undefined ? from.params : momentIn(from.params)), ...params },
  });

function subscribe(listener: () => void) {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useAddress(): Address {
  const fragment = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => addressOf(fragment), [fragment]);
}

export const useMoment = (): Moment => momentIn(useAddress().params);

export function go(path: string | undefined, params?: Params): void {
  location.hash = onward(addressOf(location.hash), path, params);
}

/** Changes parameters of this page and adds no step to the history. */
export function amend(params: Params): void {
  location.replace(onward(addressOf(location.hash), undefined, params));
}
