import { type Command, InvalidArgumentError } from 'commander';
import { withData } from '../options';
import type { ServeOptions } from '../serve/serve';

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

export function registerServe(program: Command): void {
  withData(program.command('serve'), 'where the embedded database, objects and secrets are kept')
    .description('run the server')
    .option('--port <port>', 'the port to listen on; 0 takes a free one', port, 7410)
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .option('--config <file>', 'the YAML file of sources, capabilities, providers, inboxes and alerts')
    .option('--roles <roles>', 'which roles this process plays', 'api,projector,verifier')
    .option('--demo', 'also run a demo bank, and play five conversations into the workspace "demo"')
    .action(async (options: Omit<ServeOptions, 'version'>) => {
      await (await import('../serve/serve')).serve({ ...options, version: program.version() ?? '' });
    });
}
