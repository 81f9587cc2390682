import type { Command } from 'commander';
import type { FetchOptions } from '../log/fetch';
import type { VerifyOptions } from '../log/verify';
import { type JsonOption, withAsOf, withData, withJson } from '../options';

const fetching = () => import('../log/fetch');
const withOutput = (command: Command) => command.option('-o, --output <file>', 'write to this file, not to stdout');
/** These print JSON whether or not they are asked to. */
const asJson = (command: Command) => withOutput(withAsOf(withJson(command)));

function registerLogParts(program: Command): void {
  const log = program.command('log').description("fetch the log's verifier key, a checkpoint or a consistency proof");
  withOutput(withJson(log.command('key').description('the key that "readback verify" needs'))).action(
    async (options: FetchOptions) => (await fetching()).key(options),
  );
  asJson(
    log.command('checkpoint').description('a signed checkpoint, to keep and to verify later exports against'),
  ).action(async (options: FetchOptions) => (await fetching()).checkpoint(options));
  withOutput(withJson(log.command('consistency <from> <to>')))
    .description('the proof that the log of one size extends the log of a smaller one')
    .action(async (from: string, to: string, options: FetchOptions) =>
      (await fetching()).consistency(from, to, options),
    );
}

export function registerLog(program: Command): void {
  asJson(program.command('receipt <id>').description('the proof that an event is in the log, as JSON')).action(
    async (id: string, options: FetchOptions) => (await fetching()).receipt(id, options),
  );
  asJson(program.command('export').description('every entry and a signed checkpoint, as JSON Lines')).action(
    async (options: FetchOptions) => (await fetching()).exportLog(options),
  );
  withJson(program.command('verify <file>'))
    .description('check a receipt, an export or a checkpoint without a server; exits 1 if it proves nothing')
    .requiredOption('--key <key>', "the log's verifier key, or a file that holds it")
    .option('--checkpoint <file>', 'also check against this checkpoint, kept from earlier')
    .option('--consistency <file>', 'the proof that links --checkpoint to a receipt or checkpoint of another size')
    .action(async (file: string, options: VerifyOptions) => (await import('../log/verify')).verify(file, options));
  registerLogParts(program);
  withJson(program.command('audit'))
    .description('check the ledger, archive, views and artifacts against each other; exits 1 on a fault')
    .option('--data <dir>', 'the data folder, as for "serve"')
    .action(async (options: JsonOption & { data?: string }) => (await import('../log/audit')).audit(options));
  withData(withJson(program.command('restore')), 'the data folder, as for "serve"')
    .description('bring an empty database back from the archive and Kafka, with no server running')
    .action(async (options: JsonOption & { data: string }) => (await import('../log/restore')).restore(options));
}
