import type { Difference, Verdict } from '@readback/contracts';
import type { Grade } from '@readback/domain';
import { canonical } from '@readback/proof';

function verdictOf({ entity, control, assertion, level, status, missing, findings }: Grade): Verdict {
  return { entity, control, assertion, level, status, missing, findings: findings.map(({ code }) => code) };
}

const outcomeOf = ({ control, assertion, ...outcome }: Verdict) => canonical(outcome);

const awaitsRead = (grade?: Grade) => grade?.findings.some(({ code }) => code === 'awaiting_verification');

/** The capabilities of the checks that only the replay asks, and that therefore nobody has read. */
function unreadOf(live: Grade | undefined, replayed: Grade): string[] {
  const unread = replayed.checks.filter(({ entity, outcome }) => entity !== undefined && !outcome);
  // The read of a citation is not among a grade's checks.
  if (unread.length === 0) return awaitsRead(replayed) && !awaitsRead(live) ? ['citation'] : [];
  const asked = new Set(live?.checks.map((check) => canonical(check)));
  return [...new Set(unread.filter((check) => !asked.has(canonical(check))).map(({ capability }) => capability))];
}

/**
 * How a claim differs, given that the two views do not hold the same for it. Under a control that the replay replaces,
 * the version and the wording always differ, so only another entity, level, status, finding or missing kind counts.
 */
export function differenceOf(
  live: Grade | undefined,
  replayed: Grade | undefined,
  replaced: ReadonlySet<string>,
): Omit<Difference, 'id' | 'seq' | 'summary' | 'run'> | undefined {
  const [was, now] = [live && verdictOf(live), replayed && verdictOf(replayed)];
  const isReplaced = now?.control !== undefined && replaced.has(now.control.id);
  if (isReplaced && was && outcomeOf(was) === outcomeOf(now)) return undefined;
  const unread = isReplaced ? unreadOf(live, replayed!) : [];
  return {
    change: !was ? 'added' : !now ? 'removed' : 'changed',
    live: was,
    replayed: now,
    unread: unread.length > 0 ? unread : undefined,
  };
}
