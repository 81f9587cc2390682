import { runOffline } from '../../e2e/src/testing/command';
import { code, page } from './markdown';

/** A command's help, then that of each command below it. */
async function helpOf(...path: string[]): Promise<string[]> {
  const { stdout, stderr } = await runOffline({}, ...path, '--help');
  if (stderr) throw new Error(stderr);
  const listed = stdout.split('\nCommands:\n')[1] ?? '';
  const below = [...listed.matchAll(/^ {2}(?!help )([\w-]+)/gm)].map(([, name]) => helpOf(...path, name!));
  const text = stdout.replace(/^ +-h, --help .*\n/m, '').replace(/\nOptions:\n(\n|$)/, '\n');
  const own = [`## ${code(['readback', ...path].join(' '))}`, `\`\`\`text\n${text.trim()}\n\`\`\``];
  return [...own, ...(await Promise.all(below)).flat()];
}

export const commandsPage = async (): Promise<string> =>
  page('Commands', "the command's own help", [
    '[The command](../cli.md) tells how it finds the server, and what its exit codes mean.',
    ...(await helpOf()),
  ]);
