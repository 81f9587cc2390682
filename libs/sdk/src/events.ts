import type { Completeness, Entry, evidenceRoutes, Page, QueryInput } from '@readback/contracts';
import { everyItem } from './paging';
import type { Transport } from './transport';

type Routes = typeof evidenceRoutes;
export type EventQuery = QueryInput<Routes['list']>;

/** The audit trail. */
export class Events {
  constructor(private readonly http: Transport) {}

  list(query: EventQuery = {}): Promise<Page<Entry>> {
    return this.http.call<Routes['list']>({ method: 'GET', path: '/v1/events' }, { query });
  }

  all(query: EventQuery = {}): AsyncGenerator<Entry, void> {
    return everyItem((page) => this.list(page), query);
  }

  /** What became of an item: its entry, the entry that it duplicates, or its refusal. */
  get(id: string, query: QueryInput<Routes['get']> = {}): Promise<Entry & Completeness> {
    return this.http.call<Routes['get']>({ method: 'GET', path: '/v1/events/:id' }, { params: { id }, query });
  }
}
