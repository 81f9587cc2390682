import type { Definitions } from '@readback/sdk';
import { connect } from '../connect';
import { openInput } from '../input/open-input';
import type { JsonOption } from '../options';
import { printTable } from '../output/table';
import { printJson, warn } from '../output/terminal';
import { readDefinitions } from './definitions-file';
import { faultsAtLines } from './faults-at-lines';

export async function apply(path: string, { json }: JsonOption): Promise<void> {
  const input = await openInput(path);
  const file = await readDefinitions(input);
  const answer = await connect()
    .apply(file.content as Definitions)
    .catch(faultsAtLines(input.name, file, 'nothing was applied'));

  if (json) return printJson(answer);
  printTable(
    ['kind', 'id', 'version', 'change'],
    answer.definitions.map(({ kind, id, version, changed }) => [kind, id, version, changed ? 'applied' : 'unchanged']),
  );
  warn(...answer.warnings.map((warning) => `warning: ${warning}`));
}
