import type { accessRoutes, AnswerOf, BodyInput, Key, Page, QueryInput } from '@readback/contracts';
import { everyItem } from './paging';
import type { Transport } from './transport';

type Routes = typeof accessRoutes;

export class Keys {
  constructor(private readonly http: Transport) {}

  /** The answer holds the key's secret, which cannot be read again. */
  create(body: BodyInput<Routes['createKey']>): Promise<AnswerOf<Routes['createKey']>> {
    return this.http.call<Routes['createKey']>({ method: 'POST', path: '/v1/keys' }, { body });
  }

  list(query: QueryInput<Routes['listKeys']> = {}): Promise<Page<Key>> {
    return this.http.call<Routes['listKeys']>({ method: 'GET', path: '/v1/keys' }, { query });
  }

  all(query: QueryInput<Routes['listKeys']> = {}): AsyncGenerator<Key, void> {
    return everyItem((page) => this.list(page), query);
  }

  revoke(id: string): Promise<Key> {
    return this.http.call<Routes['revokeKey']>({ method: 'DELETE', path: '/v1/keys/:id' }, { params: { id } });
  }
}

export class Workspaces {
  constructor(private readonly http: Transport) {}

  /** The answer holds the workspace's first admin key. */
  create(name: string): Promise<AnswerOf<Routes['createWorkspace']>> {
    return this.http.call<Routes['createWorkspace']>({ method: 'POST', path: '/v1/workspaces' }, { body: { name } });
  }
}
