import { LIMITS, type Page } from '@readback/contracts';
import { DEFAULT_LIMIT, type ListOptions, queryOf } from '../options';
import { type Cell, table } from './table';
import { jsonText, warn, write } from './terminal';

export interface Columns<T> {
  /** The plural, for "No claims." */
  noun: string;
  head: string[];
  row(item: T): Cell[];
}

/**
 * Prints a list as its pages come, and stops asking once the reader has gone. Options other than `--json`, `--limit`
 * and `--all` are the query. The JSON has the shape of one page of the API, however many were read.
 */
export async function printList<Q extends { cursor?: string }, T>(
  list: (query: Q) => Promise<Page<T>>,
  { json, limit = DEFAULT_LIMIT, all, ...filters }: ListOptions,
  columns: Columns<T>,
): Promise<void> {
  const query = queryOf<Q>(filters);
  const wanted = all ? Infinity : limit;
  const nextPage = (shown: number, cursor?: string) =>
    list({ ...query, cursor, limit: Math.min(wanted - shown, LIMITS.pageItems) });

  let shown = 0;
  let page = await nextPage(0, query.cursor);
  if (json) await write('{"items": [');
  for (;;) {
    const text = json
      ? page.items.map((item, at) => `${shown + at > 0 ? ',' : ''}\n${jsonText(item)}`).join('')
      : table(
          columns.head,
          page.items.map((item) => columns.row(item)),
        );
    if (page.items.length > 0 && !(await write(text))) return;
    shown += page.items.length;
    if (page.next === null || shown >= wanted) break;
    page = await nextPage(shown, page.next);
  }

  const { items, ...rest } = page;
  if (json) await write(`\n], ${jsonText(rest).slice(1)}\n`);
  else if (shown === 0) warn(`No ${columns.noun}.`);
  else if (page.next !== null) warn(`There are more ${columns.noun}: add --all, or --cursor ${page.next}`);
}
