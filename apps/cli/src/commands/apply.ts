import type { Command } from 'commander';
import { type JsonOption, withJson } from '../options';

export function registerApply(program: Command): void {
  withJson(program.command('apply'))
    .description('apply the controls, metrics, segments and templates in a YAML or JSON file, all or none')
    .argument('<file>', 'the file, or - for stdin')
    .action(async (file: string, options: JsonOption) => (await import('../apply/apply')).apply(file, options));
}
