import { Injectable } from '@nestjs/common';
import {
  type AsOf,
  type Completeness,
  type ErrorCode,
  isObject,
  type Page,
  type QueryOf,
  type Question,
  type questionRoutes,
  ReadbackError,
} from '@readback/contracts';
import { is, type Publisher, type Recorded, ref } from '@readback/domain';
import { Database } from '@readback/platform';
import { setTimeout } from 'node:timers/promises';
import { Ledger } from '../ledger/ledger';
import { collect, ENTRY_COLUMNS, entryAt, type EntryRow, withEvents } from '../ledger/rows';
import { Trail } from '../trail/trail';
import { Projector } from '../projector/projector';
import { all, Parameters, passes } from '../schema/conditions';
import { runKey, textKey } from '../schema/keys';
import { Commits } from '../views/commits';
import { type Moment, pageOf } from '../moments/moment';
import { Moments } from '../moments/moments';
import { present } from './present';
import { storeQuestions } from './store-questions';

type Query = QueryOf<typeof questionRoutes.list>;

/** Askers wait for minutes, so in a busy workspace they do not look again after every commit. */
const RECHECK_MS = 200;

const CLOSED_BY = { answered: 'answer', timed_out: 'question_timeout' };

const fits = ({ event }: Recorded<'question'>, query: Query) =>
  (['recipient', 'run', 'scope_key', 'agent'] as const).every((field) => passes(event[field], query[field]));

/** Selects a page of questions, and one row more. */
function listStatement(reader: Publisher, moment: Moment, query: Query): [string, unknown[]] {
  const { values, bind, compare, keyed } = new Parameters();
  const seq = bind(moment.seq);
  const { status, order } = query;
  const filters = all(
    `q.ws = ${bind(moment.ws)} and q.seq <= ${seq}`,
    compare('q.seq', order === 'oldest' ? '>' : '<', moment.after?.[0]),
    keyed('q.recipient_key', query.recipient, textKey),
    keyed('e.run_key', query.run, runKey),
    keyed('e.scope_key', query.scope_key, textKey),
    keyed('e.agent_key', query.agent, textKey),
    compare('e.happened_at', '>=', query.from),
    compare('e.happened_at', '<=', query.to),
    reader.role === 'agent' && `e.publisher = ${bind(reader.publisher)} and e.role = 'agent'`,
  );
  const states =
    status === 'open'
      ? ['q.closed_seq is null', `q.closed_seq > ${seq}`]
      : [status === 'all' ? 'true' : `q.closed_seq <= ${seq} and q.closed_by = ${bind(CLOSED_BY[status])}`];
  const first = `${order === 'oldest' ? 'asc' : 'desc'} limit ${bind(query.limit + 1)}`;
  const pages = states.map(
    (state) =>
      `(select ${ENTRY_COLUMNS} from questions q, ${entryAt('q.ws', 'q.seq')} where ${filters} and ${state} order by q.seq ${first})`,
  );
  return [`select * from (${pages.join(' union all ')}) found order by seq ${first}`, values];
}

/** Questions with their answers. An agent sees only those that it asked. */
@Injectable()
export class Questions {
  constructor(
    private readonly database: Database,
    private readonly trail: Trail,
    private readonly moments: Moments,
    private readonly commits: Commits,
    projector: Projector,
  ) {
    projector.add(storeQuestions);
  }

  async list(reader: Publisher, moment: Moment, query: Query): Promise<Page<Question>> {
    const rows = await this.database.query<EntryRow>(...listStatement(reader, moment, query));
    // A page ends early rather than grow past a few megabytes.
    for await (const page of withEvents<'question'>(this.database, moment.ws, rows.slice(0, query.limit))) {
      const fitting = page.filter((asked) => fits(asked, query));
      const last = rows.length > page.length ? [page.at(-1)!.seq] : undefined;
      return pageOf(moment, await this.present(moment, fitting), last);
    }
    return pageOf(moment, [], undefined);
  }

  /** Takes the id that publishing answered, so a question that was only queued may prove a duplicate or be refused. */
  async get(reader: Publisher, id: string, asOf?: AsOf): Promise<Question & Completeness> {
    const moment = await this.moments.of(reader.workspace, asOf);
    const entry = await this.trail.get(reader, moment, id);
    const asked: Recorded = { ...entry, recordedAt: Date.parse(entry.recorded_at) };
    if (is(asked, 'question')) return { ...(await this.present(moment, [asked]))[0]!, ...moment.completeness };
    const { event } = entry;
    if (event.type === 'refusal' && isObject(event.refused) && event.refused.type === 'question')
      throw new ReadbackError(event.code as ErrorCode, event.rule.text);
    throw new ReadbackError('not_found', 'no question has this id');
  }

  /** The question once it is closed, or as it stands after `waitMs`. */
  async closed(reader: Publisher, id: string, waitMs: number, signal: AbortSignal): Promise<Question & Completeness> {
    const asked = await this.get(reader, id);
    if (asked.status !== 'open') return asked;
    const isClosed = async () => {
      const [row] = await this.database.query<{ closed_seq: number | null }>(
        'select closed_seq from questions where id = $1 and ws + 0 = (select id from workspaces where name = $2)',
        [asked.id, reader.workspace],
      );
      return row?.closed_seq !== null;
    };
    const isDone = (closed: boolean) => closed || setTimeout(Math.min(RECHECK_MS, waitMs), false);
    await this.commits.until(reader.workspace, waitMs, isClosed, isDone, signal);
    return this.get(reader, asked.id);
  }

  private async present({ ws, seq }: Moment, asked: Recorded<'question'>[]): Promise<Question[]> {
    const refs = asked.map(({ id }) => ref.closes(id));
    const closings = await collect(
      new Ledger(this.database, ws).referring<'answer' | 'question_timeout'>(refs, seq + 1),
    );
    const byQuestion = new Map(closings.map((closing) => [closing.event.question, closing]));
    return asked.map((entry) => present(entry, byQuestion.get(entry.id)));
  }
}
