import type { CheckReport } from '@readback/contracts';
import { ask, type Asked } from '../controls/ask';
import type { CheckRule, Control } from '../controls/control';
import { show } from '../controls/match';
import { isObserved, trustedTime } from '../ledger/recorded';
import { fromResult } from './from-result';
import type { DueCheck } from './grade';
import { readAt, type Reads, readsKey } from './reads';
import type { Sheet } from './sheet';
import type { Subject } from './subject';
import type { Tally } from './tally';

/** How long a conclusive mismatch rests before the system is read again. */
const REST_MS = 5_000;

/** The time after which nothing is read for a claim. */
const expiryOf = (subject: Subject, { validForMs }: Control): number =>
  subject.event.undated && isObserved(subject) ? -Infinity : trustedTime(subject) + validForMs;

/** When a check should next be read, if ever. */
function nextRead(
  rule: CheckRule,
  reads: Reads | undefined,
  dueAt: number,
  requestedAt = -Infinity,
): Pick<DueCheck, 'notBefore' | 'standing'> | undefined {
  const last = reads?.conclusive;
  if (!last) return { notBefore: Math.max(dueAt, requestedAt) };
  const lastAt = readAt(last);
  if (lastAt < requestedAt) return { notBefore: requestedAt };
  if (last.event.outcome === 'mismatch') return { notBefore: lastAt + REST_MS, standing: 'mismatch' };
  const recheck = rule.recheckMs.map((after) => readAt(reads.firstMatch!) + after).find((time) => time > lastAt);
  return recheck === undefined ? undefined : { notBefore: recheck };
}

function askNow(
  sheet: Sheet,
  rule: CheckRule,
  at: number,
  calls: Tally | undefined,
): (Asked & { dueAt: number }) | undefined {
  if (rule.needsResult) {
    const value = fromResult(sheet, calls, `check ${at}`, rule.slots);
    return value && { ...value.asked!, dueAt: Math.max(sheet.knownAt, value.result.recordedAt) };
  }
  if (sheet.lacks(rule.slots)) return undefined;
  const asked = ask(rule, sheet.scope);
  if (!asked) sheet.find('incomplete_claim', `a template of ${rule.definition.capability} has no usable value`);
  return asked && { check: asked.check, key: asked.key, dueAt: sheet.knownAt };
}

function reportOf({ check }: Asked, reads: Reads | undefined): CheckReport {
  const { capability, entity, expect, assert, absent } = check;
  const { method, outcome, read_at, state, reason } = (reads?.conclusive ?? reads?.inconclusive)?.event ?? {};
  return { capability, entity, expect, assert, absent, method, outcome, read_at, state, reason };
}

/** Grades the read-backs. `unread` is true while a check that is due has no recorded read, or the system is still at work. */
export function gradeChecks(
  sheet: Sheet,
  control: Control,
  calls: Tally | undefined,
): { verified: boolean; unread: boolean } {
  if (control.checks.length === 0) return { verified: false, unread: false };
  const { exhibits } = sheet;
  const expiresAt = expiryOf(sheet.subject, control);
  const confirming = calls?.first('confirmed').map((call) => call.confirming!) ?? [];
  // A claim that was derived from a result stands only while that result binds to its call.
  const { derivedFrom, event } = sheet.subject;
  const withdrawn = derivedFrom !== undefined && event.call_id !== undefined && calls?.has('shared');
  let [matched, unread] = [0, false];

  control.checks.forEach((rule, at) => {
    const asked = !withdrawn && askNow(sheet, rule, at, calls);
    if (!asked) return void sheet.checks.push({ capability: rule.definition.capability });
    const { check, key, dueAt } = asked;
    const reads =
      exhibits.reads(
        readsKey(
          key,
          confirming.map(({ id }) => id),
        ),
      ) ?? exhibits.reads(key);
    const { conclusive, inconclusive, firstMatch } = reads ?? {};
    const tooOld = dueAt > expiresAt || Boolean(reads?.expired);
    const name = `${check.capability}(${show(check.entity)})`;
    sheet.checks.push(reportOf(asked, reads));

    if (conclusive?.event.outcome === 'match') {
      matched++;
      sheet.show('post_condition', [conclusive]);
    } else if (conclusive) {
      const message = `${name}: ${conclusive.event.reason}`;
      if (firstMatch) sheet.find('reversed', `${message}, after it had matched`, [conclusive, firstMatch], 'always');
      else sheet.find('not_applied', message, [conclusive], 'always');
    } else if (inconclusive || tooOld) {
      unread ||= !tooOld && inconclusive?.event.pending === true;
      const age =
        expiresAt === -Infinity ? 'the claim is undated, so it is not read back' : 'the claim is too old to read back';
      sheet.find('unverifiable', `${name}: ${inconclusive?.event.reason ?? age}`, [inconclusive]);
    } else {
      unread = true;
      sheet.find('awaiting_verification', `${name} has not been read yet`);
    }
    if (!conclusive && !tooOld) sheet.awaits = true;

    const next = tooOld ? undefined : nextRead(rule, reads, dueAt, exhibits.requestedAt);
    if (!next || next.notBefore > expiresAt) return;
    const results = confirming.map(({ seq }) => seq);
    const { notBefore, standing } = next;
    sheet.due.set(key, {
      check,
      dueAt,
      notBefore,
      standing,
      conclusiveAt: dueAt + rule.withinMs,
      expiresAt,
      open: !conclusive,
      results,
    });
  });

  const verified = matched === control.checks.length;
  if (verified) sheet.supplied.add('post_condition');
  return { verified, unread };
}
