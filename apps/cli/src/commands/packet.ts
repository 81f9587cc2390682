import type { Command } from 'commander';
import { type JsonOption, type ListOptions, withAsOf, withJson, withPaging } from '../options';
import type { ExploreOptions, MeasureOptions } from '../packet/packet';

const load = () => import('../packet/packet');

const withLabels = (command: Command, how: string): Command =>
  command
    .option('--run <run>', `${how} this run`)
    .option('--agent <agent>', `${how} this agent`)
    .option('--scope-key <key>', `${how} this scope key`);

export function registerPacket(program: Command): void {
  const packet = program.command('packet').description('measure a metric as an evidence packet, and run one again');

  withJson(withLabels(packet.command('measure', { isDefault: true }), 'file it under'))
    .description('run a template and record its packet; the word "measure" may be left out')
    .argument('<template>', 'one of those that "readback packet templates" lists')
    .argument('[parameters...]', 'each as name=value, such as window_start=2026-06-15T10:00:00Z')
    .option('--data-cutoff <time>', 'count only rows that were ingested up to this time')
    .action(async (template: string, parameters: string[], options: MeasureOptions) =>
      (await load()).measure(template, parameters, options),
    );

  withJson(packet.command('templates'))
    .description('list what can be measured')
    .action(async (options: JsonOption) => (await load()).listTemplates(options));

  withJson(withAsOf(withPaging(withLabels(packet.command('list'), 'of'))))
    .description('list packets, newest first')
    .option('--template <id>', 'of this template')
    .action(async (options: ListOptions) => (await load()).listPackets(options));

  withJson(packet.command('show'))
    .description('show one packet')
    .argument('<id>')
    .action(async (id: string, options: JsonOption) => (await load()).show(id, options));

  withJson(packet.command('rerun'))
    .description('measure again with the same definitions and cutoff; exits with 1 unless it reproduces')
    .argument('<id>')
    .action(async (id: string, options: JsonOption) => (await load()).rerun(id, options));

  withJson(withLabels(packet.command('explore'), 'file it under'))
    .description('run one SELECT on a source that allows it; the answer is no evidence')
    .argument('<sql>')
    .option('--source <name>', 'needed if several sources allow it')
    .action(async (sql: string, options: ExploreOptions) => (await load()).explore(sql, options));
}
