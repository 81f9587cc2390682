import {
  type Claim,
  type claimRoutes,
  type Completeness,
  LIMITS,
  type Page,
  type QueryInput,
} from '@readback/contracts';
import { everyItem } from './paging';
import type { Transport } from './transport';

type Routes = typeof claimRoutes;
export type ClaimQuery = QueryInput<Routes['list']>;

export class Claims {
  constructor(private readonly http: Transport) {}

  /** One page of claims. */
  list(query: ClaimQuery = {}): Promise<Page<Claim>> {
    return this.http.call<Routes['list']>({ method: 'GET', path: '/v1/claims' }, { query });
  }

  /** Every claim that matches. */
  all(query: ClaimQuery = {}): AsyncGenerator<Claim, void> {
    return everyItem((page) => this.list(page), query);
  }

  /** One claim. `wait: '10s'` holds the answer until the claim is settled, for at most that long. */
  get(id: string, query: QueryInput<Routes['get']> = {}, signal?: AbortSignal): Promise<Claim & Completeness> {
    const options = { params: { id }, query, signal, heldMs: query.wait ? LIMITS.waitMs : 0 };
    return this.http.call<Routes['get']>({ method: 'GET', path: '/v1/claims/:id' }, options);
  }

  /** One page of the claim at each grade that it has had, oldest first. */
  history(id: string, query: QueryInput<Routes['history']> = {}): Promise<Page<Claim>> {
    const route = { method: 'GET', path: '/v1/claims/:id/history' } as const;
    return this.http.call<Routes['history']>(route, { params: { id }, query });
  }

  /** Has the system of record read again now. */
  verify(id: string, query: QueryInput<Routes['verify']> = {}): Promise<Claim & Completeness> {
    const options = { params: { id }, query, repeatable: true, heldMs: LIMITS.waitMs };
    return this.http.call<Routes['verify']>({ method: 'POST', path: '/v1/claims/:id/verify' }, options);
  }
}
