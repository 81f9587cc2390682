import { LIMITS, type Page } from '@readback/contracts';

interface Paged {
  limit?: number | string;
  cursor?: string;
}

/** Every item of a list, a page at a time. `limit` is the size of a page. */
export async function* everyItem<Q extends Paged, T>(
  list: (query: Q) => Promise<Page<T>>,
  query: Q,
): AsyncGenerator<T, void> {
  let cursor = query.cursor;
  do {
    const page = await list({ ...query, limit: query.limit ?? LIMITS.pageItems, cursor });
    yield* page.items;
    cursor = page.next ?? undefined;
  } while (cursor !== undefined);
}
