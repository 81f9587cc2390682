import type { DueCheck, Judgement } from '@readback/domain';

const SHORTEST_MS = 100;
/** The longest pause while the system may still take its time, after an inconclusive read, and after a mismatch. */
const LONGEST_MS = { early: 5_000, inconclusive: 5 * 60_000, mismatch: 60 * 60_000 };
const SHORTEST_AFTER_MISMATCH_MS = 5_000;

const within = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

/** Equal for inconclusive reads that say the same. */
export const reasonOf = ({ reason, results }: Judgement): string => JSON.stringify([reason, results]);

/** Whether a read that began at `readAt` is news for the ledger. `lastReason` is that of the last inconclusive record. */
export function isNews(judgement: Judgement, due: DueCheck, readAt: number, lastReason: string | null): boolean {
  switch (judgement.outcome) {
    case 'match':
      return true;
    case 'mismatch':
      return readAt >= due.conclusiveAt && due.standing !== 'mismatch';
    case 'inconclusive':
      return reasonOf(judgement) !== lastReason;
  }
}

/** When to read again. The pause grows with the time spent waiting, and a read is made just as `within` runs out. */
export function nextReadAt(due: DueCheck, readAt: number, now: number): number {
  const waited = now - (due.standing ? due.dueAt : due.notBefore);
  const next =
    readAt < due.conclusiveAt
      ? Math.min(due.conclusiveAt, now + within(waited / 4, SHORTEST_MS, LONGEST_MS.early))
      : now +
        (due.standing
          ? within(waited, SHORTEST_AFTER_MISMATCH_MS, LONGEST_MS.mismatch)
          : within(waited / 4, SHORTEST_MS, LONGEST_MS.inconclusive));
  return Math.min(next, (due.expiresAt ?? Infinity) + 1);
}
