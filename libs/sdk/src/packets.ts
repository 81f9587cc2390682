import {
  type AnswerOf,
  type BodyInput,
  type Exploration,
  PACKET_LIMITS,
  type Packet,
  type PacketRerun,
  type packetRoutes,
  type Page,
  type QueryInput,
  type TemplateSummary,
} from '@readback/contracts';
import { everyItem } from './paging';
import type { Transport } from './transport';

type Routes = typeof packetRoutes;
export type PacketQuery = QueryInput<Routes['list']>;

/** A request may wait for its turn at the source, and then run for as long again. */
const heldMs = 2 * PACKET_LIMITS.timeoutMs;

export class Packets {
  constructor(private readonly http: Transport) {}

  /** What can be measured, with the parameters that each template takes. */
  templates(query: QueryInput<Routes['templates']> = {}): AsyncGenerator<TemplateSummary, void> {
    const route = { method: 'GET', path: '/v1/templates' } as const;
    return everyItem((page) => this.http.call<Routes['templates']>(route, { query: page }), query);
  }

  /** Runs a template and records its packet. A claim cites that as `{ event: packet.id }`. */
  measure(body: BodyInput<Routes['measure']>): Promise<Packet> {
    return this.http.call<Routes['measure']>({ method: 'POST', path: '/v1/packets' }, { body, heldMs });
  }

  /** One page of packets, newest first. */
  list(query: PacketQuery = {}): Promise<Page<Packet>> {
    return this.http.call<Routes['list']>({ method: 'GET', path: '/v1/packets' }, { query });
  }

  get(id: string, query: QueryInput<Routes['get']> = {}): Promise<AnswerOf<Routes['get']>> {
    return this.http.call<Routes['get']>({ method: 'GET', path: '/v1/packets/:id' }, { params: { id }, query });
  }

  /** Measures again with the packet's definitions, parameters and cutoff. */
  rerun(id: string): Promise<PacketRerun> {
    const route = { method: 'POST', path: '/v1/packets/:id/rerun' } as const;
    return this.http.call<Routes['rerun']>(route, { params: { id }, heldMs });
  }

  /** One page of a packet's reruns, newest first. */
  reruns(id: string, query: QueryInput<Routes['reruns']> = {}): Promise<Page<PacketRerun>> {
    const route = { method: 'GET', path: '/v1/packets/:id/reruns' } as const;
    return this.http.call<Routes['reruns']>(route, { params: { id }, query });
  }

  /** Runs one SELECT on a source that allows it. The answer supports no claim. */
  explore(body: BodyInput<Routes['explore']>): Promise<Exploration> {
    return this.http.call<Routes['explore']>({ method: 'POST', path: '/v1/explore' }, { body, heldMs });
  }
}
