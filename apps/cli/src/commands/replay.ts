import { type Command, Option } from 'commander';
import { type JsonOption, withJson } from '../options';
import type { ReplayOptions } from '../replay/replay';

const replays = () => import('../replay/replay');

export function registerReplay(program: Command): void {
  const replay = program
    .command('replay')
    .description('fold the ledger from its start into a named view, and compare that with the live view');
  withJson(replay.command('start', { isDefault: true }))
    .description('start a replay and wait for its differences (the default)')
    .option('--as-of <time>', 'fold up to this time; a bare date is the end of that day, UTC')
    .addOption(new Option('--as-of-seq <seq>', 'fold up to this entry, inclusive').conflicts('asOf'))
    .option('--name <name>', 'the name to read the view by, with --view')
    .option('--controls <file>', 'grade with these controls in place of the recorded ones with their ids')
    .option('--detach', 'do not wait for it to finish')
    .action(async (options: ReplayOptions) => (await replays()).startReplay(options));
  replay.addHelpText('after', '\nFor example: readback replay --as-of 2026-06-15 [--name NAME] [--controls FILE]');
  withJson(replay.command('show'))
    .description('wait for a replay and print its differences')
    .argument('<name>')
    .action(async (name: string, options: JsonOption) => (await replays()).showReplay(name, options));
  withJson(replay.command('list'))
    .description('list the named views')
    .action(async (options: JsonOption) => (await replays()).listReplays(options));
  withJson(replay.command('drop'))
    .description('drop a named view, finished or not')
    .argument('<name>')
    .action(async (name: string, options: JsonOption) => (await replays()).dropReplay(name, options));

  withJson(program.command('rebuild'))
    .description('rebuild the live view from the ledger and swap it in, while reads and writes go on')
    .action(async (options: JsonOption) => (await replays()).rebuild(options));
}
