import { instantOf } from '@readback/contracts';
import type { Recorded } from '../ledger/recorded';

export type Verification = Recorded<'verification'>;

/** Reads of a tool's own results answer for those results alone. */
export const readsKey = (checkKey: string, results?: string[]): string =>
  results ? `${checkKey} ${results.toSorted().join()}` : checkKey;

export const readAt = ({ event }: Verification): number => instantOf(event.read_at);

/** What the verifications of one check add up to. */
export class Reads {
  /** The latest match or mismatch. */
  conclusive?: Verification;
  inconclusive?: Verification;
  firstMatch?: Verification;
  expired = false;

  add(read: Verification): void {
    const { outcome, expired } = read.event;
    const kind = outcome === 'inconclusive' ? outcome : 'conclusive';
    const latest = this[kind];
    if (!latest || readAt(read) >= readAt(latest)) this[kind] = read;
    if (outcome === 'match' && (!this.firstMatch || readAt(read) < readAt(this.firstMatch))) this.firstMatch = read;
    if (expired) this.expired = true;
  }
}
