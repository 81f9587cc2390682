import { faultsText } from '@readback/contracts';
import { type Definitions, RequestError } from '@readback/sdk';
import { connect } from '../connect';
import { openInput } from '../input/open-input';
import type { JsonOption } from '../options';
import { printTable } from '../output/table';
import { plain, printJson, warn } from '../output/terminal';
import { readDefinitions } from './definitions-file';

export async function apply(path: string, { json }: JsonOption): Promise<void> {
  const input = await openInput(path);
  const file = await readDefinitions(input);
  const answer = await connect()
    .apply(file.content as Definitions)
    .catch((cause: unknown) => {
      if (!(cause instanceof RequestError) || cause.faults.length === 0) throw cause;
      const faults = cause.faults.map((fault) => `${input.name}:${file.lineOf(fault.path)}: ${faultsText([fault])}`);
      throw new Error(['nothing was applied', ...faults.map(plain)].join('\n'), { cause });
    });

  if (json) return printJson(answer);
  printTable(
    ['kind', 'id', 'version', 'change'],
    answer.definitions.map(({ kind, id, version, changed }) => [kind, id, version, changed ? 'applied' : 'unchanged']),
  );
  warn(...answer.warnings.map((warning) => `warning: ${warning}`));
}
