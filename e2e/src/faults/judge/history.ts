import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '@readback/contracts';
import { Frontier, leafHash, leafText, verifyCheckpoint, verifyConsistency, verifyReceipt } from '@readback/proof';
import type { Tenant } from '../work/tenant';
import type { Tally } from './tally';

/** A cursor holds the time at which it was made. */
const lasting = (body: object) => ({ ...body, watermark: undefined, next: undefined });

/** Holds all that was answered and signed during the run against the ledger as it has ended. */
export async function judgeHistory(tenant: Tenant, entries: Entry[], tally: Tally): Promise<void> {
  const { name, model, client, logKey } = tenant;
  const key = tenant.keys.admin;

  for (const { path, body } of model.answers) {
    await tally.attempt('past', `${name}: ${path}`, async () => {
      const now = await client.json<object>({ key, path });
      const isSame = isDeepStrictEqual(lasting(now), lasting(body));
      return !isSame && `it was ${JSON.stringify(body)} and is ${JSON.stringify(now)}`;
    });
  }

  for (const { as_of_seq, watermark } of model.watermarks) {
    const next = entries[as_of_seq + 1];
    const isBroken = next !== undefined && next.recorded_at <= watermark;
    tally.note('watermarks', isBroken && `${name}: seq ${next.seq} was recorded before the watermark ${watermark}`);
  }

  for (const receipt of model.receipts) {
    model.checkpoints.add(receipt.checkpoint);
    await tally.attempt('receipts', `${name}: the receipt of seq ${receipt.index}`, () => {
      const { id, recorded_at } = verifyReceipt(receipt, logKey).entry;
      const entry = entries[receipt.index];
      return (entry?.id !== id || entry.recorded_at !== recorded_at) && 'the ledger has another entry there';
    });
  }

  model.checkpoints.add(await client.text({ key, path: `/v1/log/checkpoint?as_of_seq=${entries.length - 1}` }));
  const tree = new Frontier();
  const roots = new Map<number, string>();
  for (const { id, recorded_at, seq } of entries) {
    tree.append(leafHash(leafText(id, recorded_at, seq)));
    roots.set(tree.size, tree.root());
  }
  for (const note of model.checkpoints) {
    await tally.attempt('checkpoints', `${name}: the checkpoint of ${note.split('\n')[1]} entries`, async () => {
      const older = verifyCheckpoint(note, logKey);
      if (roots.get(older.size) !== older.root) return 'the entries give another root';
      const path = `/v1/log/consistency?from=${older.size}&to=${tree.size}`;
      const { proof } = await client.json<{ proof: string[] }>({ key, path });
      return verifyConsistency(older, { ...older, size: tree.size, root: roots.get(tree.size)! }, proof);
    });
  }
}
