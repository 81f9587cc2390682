import type { Command } from 'commander';
import { withJson } from '../options';
import type { PublishOptions } from '../publish/publish';

export function registerPublish(program: Command): void {
  withJson(program.command('publish'))
    .description('publish the items in a JSON or JSON Lines file; exits 1 if any is rejected')
    .argument('<file>', 'one item, an array, {"agent", "items"} or JSON Lines; - for stdin')
    .option('--agent <agent>', 'the agent of items that name none')
    .action(async (file: string, options: PublishOptions) =>
      (await import('../publish/publish')).publish(file, options),
    );
}
