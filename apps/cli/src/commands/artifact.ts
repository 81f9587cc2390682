import type { Command } from 'commander';
import type { GetOptions } from '../artifact/get';
import type { PutOptions } from '../artifact/put';
import { appended, type ListOptions, withAsOf, withJson, withPaging } from '../options';

export function registerArtifact(program: Command): void {
  const artifact = program.command('artifact').description('store and fetch the files that claims cite');

  withJson(artifact.command('put'))
    .description('store a file, and print its SHA-256')
    .argument('<file>', 'any file up to 5 GiB; - for stdin')
    .option('--name <name>', "the same name with new bytes is a new version (default: the file's name)")
    .option('--media-type <type>', 'such as text/html')
    .option('--derived-from <sha256>', 'an artifact that it was made from; may be repeated', appended)
    .option('--url <url>', 'where it came from; stored, never fetched')
    .option('--run <run>', 'the run that it belongs to')
    .action(async (file: string, options: PutOptions) => (await import('../artifact/put')).putArtifact(file, options));

  withAsOf(artifact.command('get'))
    .description("write an artifact's bytes to stdout or a file")
    .argument('<artifact>', 'its SHA-256, or a name for the latest version')
    .option('-o, --output <file>', 'write this file, once all bytes have arrived')
    .action(async (wanted: string, options: GetOptions) =>
      (await import('../artifact/get')).getArtifact(wanted, options),
    );

  withJson(withAsOf(withPaging(artifact.command('list'))))
    .description('list uploads, or the versions of a name')
    .argument('[name]')
    .option('--order <order>', 'oldest (the default) or newest first')
    .action(async (name: string | undefined, options: ListOptions) =>
      (await import('../artifact/list')).listArtifacts(name, options),
    );
}
