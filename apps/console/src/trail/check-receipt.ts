import type { Entry } from '@readback/contracts';
import { canonical, type Receipt, verifyReceipt } from '@readback/proof';

const provable = ({ id, seq, recorded_at, workspace, publisher, role, event }: Record<string, unknown>) =>
  canonical({ id, seq, recorded_at, workspace, publisher, role, event });

/** The checkpoint that holds the entry on screen. A good receipt of any other entry is refused. */
export function checkReceipt(shown: Entry, receipt: Receipt, key: string) {
  const { entry, checkpoint } = verifyReceipt(receipt, key);
  if (provable({ ...entry }) !== provable(shown))
    throw new Error('the receipt proves an entry that is not the one shown');
  return checkpoint;
}
