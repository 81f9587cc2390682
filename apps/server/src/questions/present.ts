import { authorityOf, isoTime, type Question } from '@readback/contracts';
import { is, type Recorded } from '@readback/domain';

export type Closing = Recorded<'answer' | 'question_timeout'>;

/** The last moment that RFC 3339 can spell. */
const END_OF_TIME = Date.UTC(10_000, 0) - 1;

/** The last moment at which the ledger takes an answer, if there is one. */
export function deadlineOf({ recordedAt, event }: Recorded<'question'>): number | undefined {
  const deadline = recordedAt + (event.timeout_ms ?? Infinity);
  return deadline <= END_OF_TIME ? deadline : undefined;
}

const placeOf = ({ id, seq, recordedAt }: Recorded) => ({ id, seq, recorded_at: isoTime(recordedAt) });

function outcomeOf(closing: Recorded | undefined): Pick<Question, 'status' | 'answer' | 'timeout'> {
  if (!closing) return { status: 'open' };
  if (!is(closing, 'answer')) return { status: 'timed_out', timeout: placeOf(closing) };
  const { choice, text } = closing.event;
  return { status: 'answered', answer: { ...placeOf(closing), publisher: closing.publisher, choice, text } };
}

export function present(asked: Recorded<'question'>, closing: Closing | undefined): Question {
  const { agent, run, scope_key, question, evidence, choices, recipient } = asked.event;
  const deadline = deadlineOf(asked);
  return {
    ...placeOf(asked),
    publisher: asked.publisher,
    authority: authorityOf(asked.role),
    ...{ agent, run, scope_key, question, evidence, choices, recipient },
    expires_at: deadline === undefined ? undefined : isoTime(deadline),
    ...outcomeOf(closing),
  };
}
