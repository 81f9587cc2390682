import type { ItemInput } from '@readback/contracts';
import type { Readback } from '@readback/sdk';
import { Importer, type ImporterOptions } from '../importer';
import { Tally } from '../tally';

/** What an import would publish, and what it could not use. Only a conversation with `run` needs a server. */
export async function imported(files: string[], options: ImporterOptions = {}) {
  const items: ItemInput[] = [];
  const unused: string[][] = [];
  class Listening extends Tally {
    override refuse(where: string, reason: string): void {
      super.refuse(where, reason);
      unused.push([where, reason]);
    }
  }
  for await (const { item } of new Importer({} as Readback, options, new Listening()).sources(files)) items.push(item);
  return { items, unused };
}
