import { Injectable } from '@nestjs/common';
import {
  type LedgerEvent,
  type Packet,
  type PacketRerun,
  type packetRoutes,
  type Page,
  type QueryOf,
  ReadbackError,
  registryUri,
} from '@readback/contracts';
import { is, type Stored } from '@readback/domain';
import { Database } from '@readback/platform';
import { Ledger } from '../ledger/ledger';
import { passes } from '../schema/conditions';
import { type Moment, pageOf } from '../moments/moment';
import type { Labels } from './requests';

type Routes = typeof packetRoutes;

/** An entry as the API shows it: its event's own fields under its id. */
export function present<E extends LedgerEvent>({ id, seq, event }: { id: string; seq: number; event: E }) {
  const { type, cites, metadata, ...fields } = event;
  return { id, seq, ...fields };
}

/** Reads packets and their reruns from the ledger. */
@Injectable()
export class Recordings {
  constructor(private readonly database: Database) {}

  async get({ ws, seq }: Moment, id: string): Promise<Packet> {
    const entry = await new Ledger(this.database, ws).byId(id);
    if (entry && entry.seq <= seq && is(entry, 'packet')) return present<Stored<'packet'>['event']>(entry);
    throw new ReadbackError('not_found', 'no packet has this id');
  }

  list(moment: Moment, { template, ...query }: QueryOf<Routes['list']>): Promise<Page<Packet>> {
    const holding = template && registryUri('template', template, 0).slice(0, -1);
    return this.page(moment, 'packet', { ...query, holding }, ({ query: { id } }) => passes(id, template));
  }

  async reruns(moment: Moment, id: string, limit: number): Promise<Page<PacketRerun>> {
    const { seq: after } = await this.get(moment, id);
    return this.page(moment, 'packet_rerun', { limit, after, holding: id }, ({ packet }) => packet === id);
  }

  /** `holding` is a text that narrows the search, and `fits` decides. */
  private async page<T extends 'packet' | 'packet_rerun'>(
    moment: Moment,
    type: T,
    { limit, after, holding, run, agent, scope_key }: Labels & { limit: number; after?: number; holding?: string },
    fits: (event: Stored<T>['event']) => boolean,
  ) {
    const before = Math.min(moment.seq + 1, moment.after?.[0] ?? Infinity);
    const { entries, next } = await new Ledger(this.database, moment.ws).page<T>(
      { type, run, agent, scope_key, after, before, limit, order: 'newest' },
      ({ bind }) => holding && `strpos(e.event, ${bind(holding)}) > 0`,
    );
    return pageOf(moment, entries.filter(({ event }) => fits(event)).map(present), next);
  }
}
