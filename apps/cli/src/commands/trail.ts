import type { Command } from 'commander';
import { allowOnly, AS_OF_OPTIONS, type ListOptions, withAsOf, withJson, withPaging, withScope } from '../options';

export function registerTrail(program: Command): void {
  const command = program
    .command('trail')
    .description('list the audit trail, or show one entry whole')
    .argument('[id]', "one event's id");
  withScope(command)
    .option('--type <type>', 'of this type, such as action or verification')
    .option('--publisher <name>', 'from this publisher')
    .option('--provider-id <id>', "with this provider's id")
    .option('--idempotency-key <key>', 'with this key; needs --publisher')
    .option('--after-seq <seq>', 'after this entry')
    .option('--order <order>', 'oldest (the default) or newest first');
  withJson(withAsOf(withPaging(command))).action(async (id: string | undefined, options: ListOptions) => {
    const { listEntries, showEntry } = await import('../trail/trail');
    if (id === undefined) return listEntries(options);
    allowOnly(command, ['json', ...AS_OF_OPTIONS], "with an event's id");
    return showEntry(id, options);
  });
}
