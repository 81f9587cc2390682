import {
  type Completeness,
  LIMITS,
  type Page,
  type QueryInput,
  type Question,
  type questionRoutes,
} from '@readback/contracts';
import { pause } from './abortable';
import { RequestError } from './errors';
import type { ItemInput } from './item-input';
import { everyItem } from './paging';
import type { Recorded } from './recorder';
import type { Transport } from './transport';

export type { Question };

type Routes = typeof questionRoutes;
export type QuestionQuery = QueryInput<Routes['list']>;
export type QuestionInput = Omit<ItemInput<'question'>, 'type'>;
export type AnswerInput = Omit<ItemInput<'answer'>, 'type' | 'question'>;

/** Shorter than the idle time-out of common proxies. */
const LONG_POLL = '25s';
const BETWEEN_POLLS_MS = 100;

export class Questions {
  constructor(private readonly client: Transport & { record(item: ItemInput): Promise<Recorded> }) {}

  /** Asks a person. Give the result to `closed` to wait for the answer. */
  ask(question: QuestionInput): Promise<Recorded> {
    return this.client.record({ ...question, type: 'question' });
  }

  /** Needs a reviewer's or an admin's key. The first valid answer stands, and a later one fails. */
  answer(id: string, answer: AnswerInput): Promise<Recorded> {
    return this.client.record({ ...answer, type: 'answer', question: id });
  }

  /** The question once it is answered or has timed out, however long that takes. A signal ends the wait. */
  async closed(asked: string | Recorded, { signal }: { signal?: AbortSignal } = {}): Promise<Question> {
    const [id, isQueued] = typeof asked === 'string' ? [asked, false] : [asked.id, asked.seq === undefined];
    for (;;) {
      const question = await this.get(id, { wait: LONG_POLL }, signal).catch((error: unknown) => {
        if (!(isQueued && error instanceof RequestError && error.code === 'not_found')) throw error;
      });
      if (question && question.status !== 'open') return question;
      await pause(BETWEEN_POLLS_MS);
    }
  }

  /** One question. `wait: '10s'` holds the answer while it is open, for at most that long. */
  get(id: string, query: QueryInput<Routes['get']> = {}, signal?: AbortSignal): Promise<Question & Completeness> {
    const options = { params: { id }, query, signal, heldMs: query.wait ? LIMITS.waitMs : 0 };
    return this.client.call<Routes['get']>({ method: 'GET', path: '/v1/questions/:id' }, options);
  }

  /** One page of questions: the open ones, unless `status` says otherwise. */
  list(query: QuestionQuery = {}): Promise<Page<Question>> {
    return this.client.call<Routes['list']>({ method: 'GET', path: '/v1/questions' }, { query });
  }

  /** Every question that matches. */
  all(query: QuestionQuery = {}): AsyncGenerator<Question, void> {
    return everyItem((page) => this.list(page), query);
  }
}
