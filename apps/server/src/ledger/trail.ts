import { Injectable } from '@nestjs/common';
import { type Entry, type evidenceRoutes, type Page, type QueryOf, ReadbackError } from '@readback/contracts';
import { type Publisher, type Recorded, ref } from '@readback/domain';
import { Database } from '@readback/platform';
import { all, Parameters, passes } from '../schema/conditions';
import { idempotencyKey, runKey, textKey } from '../schema/keys';
import { type Moment, pageOf } from '../views/moment';
import { Ledger } from './ledger';
import { collect, ENTRY_COLUMNS, entryAt, type EntryRow, toEntry, withEvents } from './rows';

type Query = QueryOf<typeof evidenceRoutes.list>;

const isOwn = ({ publisher, role }: Pick<Recorded, 'publisher'> & { role: string }, reader: Publisher) =>
  publisher === reader.publisher && role === reader.role;

const fits = ({ event }: Recorded, query: Query) =>
  passes(event.run, query.run) &&
  passes(event.scope_key, query.scope_key) &&
  passes(event.agent, query.agent) &&
  passes(event.idempotency_key, query.idempotency_key);

/** The audit trail. An agent sees packets, what it published or asked, and the answers and refusals that came of that. */
@Injectable()
export class Trail {
  constructor(private readonly database: Database) {}

  async list(reader: Publisher, moment: Moment, query: Query): Promise<Page<Entry>> {
    const { values, bind, compare, keyed } = new Parameters();
    const ws = bind(moment.ws);
    const { provider_id, publisher, order, limit } = query;
    const seq = provider_id === undefined ? 'e.seq' : 'r.seq';
    const conditions = all(
      provider_id === undefined ? `e.ws = ${ws}` : `r.ws = ${ws} and r.ref = ${bind(ref.providerId(provider_id))}`,
      compare(seq, '<=', moment.seq),
      compare(seq, '>', query.after_seq),
      compare(seq, order === 'oldest' ? '>' : '<', moment.after?.[0]),
      compare('e.type', '=', query.type),
      compare('e.publisher', '=', publisher),
      keyed('e.run_key', query.run, runKey),
      keyed('e.scope_key', query.scope_key, textKey),
      keyed('e.agent_key', query.agent, textKey),
      keyed('e.idempotency_key', query.idempotency_key, (key) => idempotencyKey(moment.ws, publisher!, key)),
      compare('e.happened_at', '>=', query.from),
      compare('e.happened_at', '<=', query.to),
      reader.role === 'agent' &&
        `(e.publisher = ${bind(reader.publisher)} and e.role = 'agent' or e.type in ('answer', 'question_timeout', 'refusal', 'packet', 'packet_rerun', 'exploration'))`,
    );
    const rows = await this.database.query<EntryRow>(
      `select ${ENTRY_COLUMNS} from ${provider_id === undefined ? 'entries e' : `refs r, ${entryAt('r.ws', 'r.seq')}`}
       where ${conditions} order by ${seq} ${order === 'oldest' ? 'asc' : 'desc'} limit ${bind(limit + 1)}`,
      values,
    );
    // A page ends early rather than grow past a few megabytes.
    const [entries = []] = await firstOf(withEvents(this.database, moment.ws, rows.slice(0, limit)));
    const items: Entry[] = [];
    for (const entry of entries) {
      if (fits(entry, query) && (await this.mayRead(reader, moment, entry)))
        items.push(toEntry(moment.workspace, entry));
    }
    return pageOf(moment, items, rows.length > entries.length ? [entries.at(-1)!.seq] : undefined);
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

async function firstOf<T>(pages: AsyncIterable<T>): Promise<[T?]> {
  for await (const page of pages) return [page];
  return [];
}
