import { type Command, Option } from 'commander';
import type { ImportOptions } from '../import/import';
import { withJson } from '../options';

const FORMATS: ImportOptions['format'][] = ['openai', 'anthropic', 'responses', 'tau2', 'otlp', 'junit'];

export function registerImport(program: Command): void {
  withJson(program.command('import'))
    .description('record transcripts, OTLP traces or JUnit reports; exits 1 if a part could not be used')
    .argument('<file...>', 'JSON, JSON Lines or JUnit XML; - for stdin')
    .addOption(
      new Option('--format <format>', 'the format, if its shape should not decide').choices(FORMATS as string[]),
    )
    .option('--agent <agent>', 'the agent whose work it is')
    .option('--at <time>', 'when it took place; without it, nothing is read back for a transcript')
    .option('--run <run>', 'the run of JUnit reports, or of a single conversation')
    .action(async (files: string[], options: ImportOptions) =>
      (await import('../import/import')).importFiles(files, options),
    );
}
