import { type Command, Option } from 'commander';
import { appended } from '../options';
import type { RunOptions } from '../run/run';

export function registerRun(program: Command): void {
  program
    .command('run')
    .description('run a command and record what it did; its output and exit code pass through')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments; no shell reads them')
    .addOption(new Option('--run <run>', 'the run that it belongs to (default: a new one)').env('READBACK_RUN'))
    .option('--junit <glob>', 'the JUnit reports that it writes, in quotes; may be repeated', appended)
    .option('--agent <agent>', 'the agent whose work it is')
    .action(async (argv: string[], options: RunOptions) => (await import('../run/run')).runAndRecord(argv, options));
}
