import { linksOf, type Recorded } from '@readback/domain';
import { copyInto, type Transaction } from '@readback/platform';
import { idKey } from '../schema/keys';

/** The id or SHA-256 in the ref of an event or artifact. */
export const hashOf = (ref: string): string => ref.slice(-64);

export const refKey = (ref: string): number => idKey(hashOf(ref));

/** Stores the edges that entries state. Those of grades cost no write: they are read from the grades. */
export async function storeLinks(transaction: Transaction, view: number, entries: Recorded[]): Promise<void> {
  let rows = '';
  for (const entry of entries) {
    for (const { dependent, source, relation, seq } of linksOf(entry))
      rows += `${view}\t${seq}\t${refKey(dependent)}\t${refKey(source)}\t${relation}\t${dependent}\t${source}\n`;
  }
  const target = 'links (view, seq, dependent_key, source_key, relation, dependent, source)';
  if (rows !== '') await copyInto(transaction.client, target, rows).done;
}
