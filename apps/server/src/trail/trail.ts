import { Injectable } from '@nestjs/common';
import { type Entry, type evidenceRoutes, type Page, type QueryOf, ReadbackError } from '@readback/contracts';
import { type Publisher, type Recorded, ref } from '@readback/domain';
import { Database } from '@readback/platform';
import { type Moment, pageOf } from '../moments/moment';
import { Ledger } from '../ledger/ledger';
import { collect, toEntry } from '../ledger/rows';

type Query = QueryOf<typeof evidenceRoutes.list>;

const isOwn = ({ publisher, role }: Pick<Recorded, 'publisher'> & { role: string }, reader: Publisher) =>
  publisher === reader.publisher && role === reader.role;

/** The audit trail. An agent sees packets, what it published or asked, and the answers and refusals that came of that. */
@Injectable()
export class Trail {
  constructor(private readonly database: Database) {}

  async list(reader: Publisher, moment: Moment, query: Query): Promise<Page<Entry>> {
    const { after_seq = -1, order } = query;
    const [cursor] = moment.after ?? [];
    const bounds =
      order === 'oldest'
        ? { after: Math.max(after_seq, cursor ?? -1), before: moment.seq + 1 }
        : { after: after_seq, before: Math.min(moment.seq + 1, cursor ?? Infinity) };
    const { entries, next } = await new Ledger(this.database, moment.ws).page({ ...query, ...bounds }, ({ bind }) =>
      reader.role === 'agent'
        ? `(e.publisher = ${bind(reader.publisher)} and e.role = 'agent' or e.type in ('answer', 'question_timeout', 'refusal', 'packet', 'packet_rerun', 'exploration'))`
        : undefined,
    );
    const items: Entry[] = [];
    for (const entry of entries)
      if (await this.mayRead(reader, moment, entry)) items.push(toEntry(moment.workspace, entry));
    return pageOf(moment, items, next);
  }

  /** The entry with an id; else the entry that an item with that id duplicates, or its refusal. */
  async get(reader: Publisher, moment: Moment, id: string): Promise<Entry> {
    const ledger = new Ledger(this.database, moment.ws);
    let entry = await ledger.byId(id);
    if ((!entry || entry.seq > moment.seq) && /^[0-9a-f]{64}$/.test(id))
      entry = (await collect(ledger.referring([ref.fate(id)], moment.seq + 1))).at(-1);
    if (!entry) throw new ReadbackError('not_found', 'no event has this id');
    if (await this.mayRead(reader, moment, entry)) return toEntry(moment.workspace, entry);
    throw new ReadbackError('forbidden', 'an agent key reads only packets, what it published and the answers to that');
  }

  async mayRead(reader: Publisher, { ws }: Pick<Moment, 'ws'>, entry: Recorded): Promise<boolean> {
    const { event } = entry;
    if (reader.role !== 'agent' || isOwn(entry, reader)) return true;
    if (event.type === 'packet' || event.type === 'packet_rerun') return true;
    if (event.type === 'exploration') return isOwn(event.requested_by, reader);
    if (event.type === 'refusal') return isOwn(event.by, reader);
    if (event.type !== 'answer' && event.type !== 'question_timeout') return false;
    const question = await new Ledger(this.database, ws).byId(event.question);
    return question !== undefined && isOwn(question, reader);
  }
}
