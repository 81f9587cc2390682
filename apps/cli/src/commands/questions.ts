import type { Command } from 'commander';
import { appended, type JsonOption, type ListOptions, withAsOf, withJson, withPaging, withScope } from '../options';
import type { AnswerOptions, AskOptions } from '../questions/questions';

const questions = () => import('../questions/questions');

export function registerQuestions(program: Command): void {
  const command = program.command('questions').description('list, ask and answer questions that rest on evidence');
  withJson(withAsOf(withPaging(withScope(command.command('list', { isDefault: true })))))
    .description('list the open questions, oldest first')
    .option('--status <status>', 'open (the default), answered, timed_out or all')
    .option('--recipient <name>', 'addressed to this recipient')
    .action(async (options: ListOptions) => (await questions()).listQuestions(options));
  withJson(withAsOf(command.command('show')))
    .description('show one question with its evidence and answer')
    .argument('<id>', "the question's id")
    .option('--wait <duration>', 'wait this long for it to close, such as 30s')
    .action(async (id: string, options: JsonOption) => (await questions()).showQuestion(id, options));
  withJson(command.command('ask'))
    .description('ask a question and wait for the answer; exits with 1 if it times out')
    .argument('<question>', 'one sentence')
    .option('--event <id>', 'cite an event (repeatable)', appended)
    .option('--artifact <sha256>', 'cite an artifact (repeatable)', appended)
    .option('--url <url>', 'cite a URL (repeatable)', appended)
    .option('--choice <choice>', 'an answer that may be given (repeatable)', appended)
    .option('--recipient <name>', 'whom it is for')
    .option('--run <run>', 'the run that it belongs to')
    .option('--timeout <duration>', 'take no answer after this long, such as 10m')
    .option('--no-wait', "print the question's id and exit")
    .action(async (question: string, options: AskOptions) => (await questions()).askQuestion(question, options));
  withJson(command.command('answer'))
    .description('answer a question; the first valid answer stands')
    .argument('<id>', "the question's id")
    .option('--choice <choice>', "one of the question's choices")
    .option('--text <text>', 'an answer or a reason in your own words')
    .action(async (id: string, options: AnswerOptions) => (await questions()).answerQuestion(id, options));
}
