import type { Command } from 'commander';
import { type JsonOption, withJson } from '../options';

export function registerWorkspaces(program: Command): void {
  const workspaces = program.command('workspaces').description('create workspaces');
  withJson(workspaces.command('create'))
    .description('create a workspace and print its first admin key, once')
    .argument('<name>', "the workspace's name")
    .action(async (name: string, options: JsonOption) =>
      (await import('../access/access')).createWorkspace(name, options),
    );
}
