import type { Command } from 'commander';
import type { CreateKeyOptions } from '../access/access';
import { type JsonOption, withAsOf, withJson } from '../options';

const access = () => import('../access/access');

export function registerKeys(program: Command): void {
  const keys = program.command('keys').description("create, list and revoke the workspace's keys");
  withJson(keys.command('create'))
    .description('create a key and print its secret, once')
    .argument('<name>', 'the publisher name that its events carry')
    .requiredOption('--role <role>', 'agent, observer, reviewer, reader or admin')
    .action(async (name: string, options: CreateKeyOptions) => (await access()).createKey(name, options));
  withJson(withAsOf(keys.command('list', { isDefault: true })))
    .description('list the keys, without their secrets')
    .action(async (options: JsonOption) => (await access()).listKeys(options));
  withJson(keys.command('revoke'))
    .description('revoke a key')
    .argument('<id>', "the key's id, as listed")
    .action(async (id: string, options: JsonOption) => (await access()).revokeKey(id, options));
}
