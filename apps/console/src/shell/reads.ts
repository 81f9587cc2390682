import type { Page } from '@readback/contracts';
import type { Readback } from '@readback/sdk';
import { useInfiniteQuery, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { type Moment, useMoment } from './address';
import { useSession } from './session';

const PAGE_ITEMS = 50;

/** Reads at the console's moment. `key` names all else that `read` depends on. */
export function useRead<T>(key: unknown[], read: (client: Readback, moment: Moment) => Promise<T>, enabled = true) {
  const [{ client }, moment] = [useSession(), useMoment()];
  return useQuery({ queryKey: [...key, moment], queryFn: () => read(client, moment), enabled });
}

/** An entry never changes, so it is read once. */
export function useEntry(id: string) {
  const [{ client }, moment] = [useSession(), useMoment()];
  return useQuery({
    queryKey: ['entry', id, moment],
    queryFn: () => client.events.get(id, moment),
    staleTime: 'static',
  });
}

export const useClaim = (id: string) => useRead(['claim', id], (client, moment) => client.claims.get(id, moment));

type PageQuery = Moment & { limit: number; cursor?: string };

/** `useRead` for a list that grows by a page when asked. */
export function usePages<T>(key: unknown[], read: (client: Readback, query: PageQuery) => Promise<Page<T>>) {
  const [{ client }, moment] = [useSession(), useMoment()];
  return useInfiniteQuery({
    queryKey: [...key, moment],
    queryFn: ({ pageParam }) => read(client, { ...moment, limit: PAGE_ITEMS, cursor: pageParam }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
}

export type Pages<T> = ReturnType<typeof usePages<T>>;

/** Something that the user does. Every view is read again afterwards. */
export function useAction<T, I = void>(act: (client: Readback, input: I) => Promise<T>) {
  const [{ client }, queries] = [useSession(), useQueryClient()];
  return useMutation({
    mutationFn: (input: I) => act(client, input),
    onSettled: () => void queries.invalidateQueries(),
  });
}

export async function gather<T>(items: AsyncIterable<T>): Promise<T[]> {
  const gathered: T[] = [];
  for await (const item of items) gathered.push(item);
  return gathered;
}
