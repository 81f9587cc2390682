import type { Head, Sequenced, Stored } from '@readback/domain';
import { Frontier, leafHash, type TreeNode } from '@readback/proof';
import { leafOf } from './leaves';
import type { Alias } from './stored-log';

/** What sequencing gave when these entries, the next after `head`, were first recorded. `floor` is a known watermark. */
export function resequence(head: Head, entries: Stored[], aliases: Alias[] = [], floor = 0): Omit<Sequenced, 'fates'> {
  if (entries[0] && entries[0].seq !== head.size) throw new Error('something else is writing to this ledger');
  const tree = new Frontier(head.size, [...head.peaks]);
  const nodes: TreeNode[] = [];
  for (const entry of entries) tree.append(leafHash(leafOf(entry)), (node) => nodes.push(node));
  const watermark = Math.max(head.watermark, floor, (entries.at(-1)?.recordedAt ?? 0) - 1);
  return { entries, aliases, nodes, head: { size: tree.size, peaks: tree.peaks, watermark } };
}
