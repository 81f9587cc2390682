import { type Citation, duration, durationMs, type Question } from '@readback/contracts';
import type { QuestionQuery } from '@readback/sdk';
import { connect } from '../connect';
import { EXIT } from '../exit';
import { type JsonOption, type ListOptions, queryOf } from '../options';
import { printList } from '../output/listing';
import { clipped } from '../output/table';
import { print, printJson, warn } from '../output/terminal';

export interface AskOptions extends JsonOption {
  event?: string[];
  artifact?: string[];
  url?: string[];
  choice?: string[];
  recipient?: string;
  run?: string;
  timeout?: string;
  wait: boolean;
}

export interface AnswerOptions extends JsonOption {
  choice?: string;
  text?: string;
}

/** A rejected item is thrown to the command, which reports it. */
const client = () => connect({ onError: () => {} }).questions;

const citationText = ({ event, artifact, url, label, quote }: Citation) =>
  [url ?? (event ? `event ${event}` : `artifact ${artifact}`), label, quote && `"${quote}"`].filter(Boolean).join(' ');

function printQuestion(asked: Question, { json }: JsonOption): void {
  if (json) return printJson(asked);
  const { answer } = asked;
  const fields = [
    ['Status', asked.status],
    ['Id', asked.id],
    ['Question', asked.question],
    ['Asked', `${asked.recorded_at}, by ${asked.publisher}`],
    ['Run', asked.run],
    ['Recipient', asked.recipient],
    ['Choices', asked.choices?.join(', ')],
    ...asked.evidence.map((cite) => ['Evidence', citationText(cite)]),
    ['Expires', asked.expires_at],
    ['Answered', answer && `${answer.recorded_at}, by ${answer.publisher}`],
    ['Choice', answer?.choice],
    ['Text', answer?.text],
  ];
  print(...fields.filter(([, value]) => value).map(([label, value]) => `${label!.padEnd(10)} ${value}`));
}

export function listQuestions(options: ListOptions): Promise<void> {
  const questions = client();
  return printList((query: QuestionQuery) => questions.list(query), options, {
    noun: 'questions',
    head: ['status', 'asked', 'by', 'for', 'question', 'choices', 'id'],
    row: ({ status, recorded_at, publisher, recipient, question, choices, id }) => [
      ...[status, recorded_at, publisher, recipient],
      ...[clipped(question), choices && clipped(choices.join(', ')), id],
    ],
  });
}

export async function showQuestion(id: string, { json, ...query }: JsonOption): Promise<void> {
  printQuestion(await client().get(id, queryOf(query)), { json });
}

export async function askQuestion(question: string, options: AskOptions): Promise<void> {
  const { choice: choices, recipient, run, timeout, wait, json } = options;
  const evidence = (['event', 'artifact', 'url'] as const).flatMap((kind) =>
    (options[kind] ?? []).map((source) => ({ [kind]: source })),
  );
  if (evidence.length === 0) throw new Error('a question needs evidence: add --event, --artifact or --url');
  const fault = duration.optional().safeParse(timeout).error?.issues[0];
  if (fault) throw new Error(`--timeout ${fault.message}`);

  const questions = client();
  const timeout_ms = timeout === undefined ? undefined : Math.ceil(durationMs(timeout));
  const asked = await questions.ask({ question, evidence, choices, recipient, run, timeout_ms });
  if (!wait) return json ? printJson(asked) : print(asked.id);
  warn(`Waiting for the answer to ${asked.id}`);
  const closed = await questions.closed(asked);
  printQuestion(closed, options);
  if (closed.status === 'timed_out') process.exitCode = EXIT.negative;
}

export async function answerQuestion(id: string, { json, ...answer }: AnswerOptions): Promise<void> {
  const recorded = await client().answer(id, answer);
  if (json) printJson(recorded);
  else print(`${recorded.seq === undefined ? 'Queued' : 'Recorded'} the answer ${recorded.id}.`);
}
