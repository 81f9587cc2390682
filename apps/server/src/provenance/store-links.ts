import { linksOf, type Recorded } from '@readback/domain';
import { CopyTarget, type Transaction } from '@readback/platform';
import { idKey } from '../schema/keys';

/** The id or SHA-256 in the ref of an event or artifact. */
export const hashOf = (ref: string): string => ref.slice(-64);

export const refKey = (ref: string): number => idKey(hashOf(ref));

const LINKS = new CopyTarget('links', {
  view: 'integer',
  seq: 'bigint',
  dependent_key: 'bigint',
  source_key: 'bigint',
  relation: 'text',
  dependent: 'text',
  source: 'text',
});

/** Stores the edges that entries state. Those of grades cost no write: they are read from the grades. */
export async function storeLinks(transaction: Transaction, view: number, entries: Recorded[]): Promise<void> {
  const rows = entries
    .flatMap(linksOf)
    .map(({ dependent, source, relation, seq }) => [
      view,
      seq,
      refKey(dependent),
      refKey(source),
      relation,
      dependent,
      source,
    ]);
  if (rows.length > 0) await LINKS.send(transaction.client, LINKS.encode(rows)).done;
}
