import type { Graph, provenanceRoutes, QueryInput } from '@readback/contracts';
import type { Transport } from './transport';

type Get = typeof provenanceRoutes.get;
export type GraphQuery = Omit<QueryInput<Get>, 'format'>;

const GET = { method: 'GET', path: '/v1/provenance/:id' } as const;

export class Provenance {
  constructor(private readonly http: Transport) {}

  /** What an event, claim or artifact rests on or, with `direction: 'dependents'`, what rests on it. */
  get(id: string, query: GraphQuery = {}): Promise<Graph> {
    return this.http.call<Get>(GET, { params: { id }, query });
  }

  /** The same graph as the text of W3C PROV-JSON or Graphviz DOT. */
  async export(id: string, format: 'prov' | 'dot', query: GraphQuery = {}): Promise<string> {
    return (await this.http.open<Get>(GET, { params: { id }, query: { ...query, format } })).text();
  }
}
