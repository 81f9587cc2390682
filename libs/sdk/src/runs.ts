import type { AnswerOf, Page, QueryInput, runRoutes, RunSummary } from '@readback/contracts';
import { everyItem } from './paging';
import type { Transport } from './transport';

type Routes = typeof runRoutes;
export type RunQuery = QueryInput<Routes['list']>;
export type RunReport = AnswerOf<Routes['get']>;

export class Runs {
  constructor(private readonly http: Transport) {}

  list(query: RunQuery = {}): Promise<Page<RunSummary>> {
    return this.http.call<Routes['list']>({ method: 'GET', path: '/v1/runs' }, { query });
  }

  all(query: RunQuery = {}): AsyncGenerator<RunSummary, void> {
    return everyItem((page) => this.list(page), query);
  }

  get(run: string, query: QueryInput<Routes['get']> = {}): Promise<RunReport> {
    return this.http.call<Routes['get']>({ method: 'GET', path: '/v1/runs/:run' }, { params: { run }, query });
  }
}
