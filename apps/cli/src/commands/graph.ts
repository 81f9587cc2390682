import { type Command, Option } from 'commander';
import type { GraphOptions } from '../graph/graph';
import { withAsOf, withJson } from '../options';

export function registerGraph(program: Command): void {
  const command = program
    .command('graph')
    .description('show what an event, claim or artifact rests on, or what rests on it')
    .argument('<id>', "an event's or claim's id, or an artifact's SHA-256")
    .option('--direction <direction>', 'sources (the default) or dependents')
    .option('--depth <edges>', 'follow at most this many edges')
    .option('-n, --limit <nodes>', 'show at most this many nodes (default: 5000)')
    .addOption(
      new Option('--format <format>', 'a tree by default; prov is W3C PROV-JSON, and dot is for Graphviz')
        .choices(['tree', 'json', 'prov', 'dot'])
        .conflicts('json'),
    );
  withJson(withAsOf(command)).action(async (id: string, options: GraphOptions) =>
    (await import('../graph/graph')).showGraph(id, options),
  );
}
