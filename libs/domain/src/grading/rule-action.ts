import { LIMITS } from '@readback/contracts';
import type { ActionRule, Control } from '../controls/control';
import { fitOf, MISFITS, OPAQUE } from '../controls/judge-call';
import { show } from '../controls/match';
import { happenedAt } from '../ledger/recorded';
import { actionName } from './assertion';
import type { Judged } from './judged';
import { ofEntity, ofOpaque, type Question } from './question';
import type { Contradicts, Sheet } from './sheet';
import { isAfter } from './signal';
import type { Tally } from './tally';

const actionsOf = (calls: readonly Judged[]) => calls.map(({ action }) => action);
const whyOf = ({ fit }: Pick<Judged, 'fit'>) => (fit.kind === 'match' ? '' : fit.why);

/** The calls that may have matched, had their arguments been recorded. */
const unseenBy = ({ exhibits }: Sheet, question: Question, callId: string | undefined): Tally | undefined =>
  callId === undefined && question.rule.arguments.length > 0
    ? exhibits.observed().tally(ofOpaque(question), undefined, exhibits.watcher)
    : undefined;

const cannotJudge = (sheet: Sheet, rule: ActionRule, calls: readonly Judged[], why = OPAQUE) =>
  sheet.find('ambiguous', `a call of ${actionName(rule)} cannot be judged: ${why}`, actionsOf(calls));

/** Says why no call matches. What cannot be judged accuses nobody. */
function explainNoMatch(
  sheet: Sheet,
  question: Question,
  calls: Tally,
  callId: string | undefined,
  complete: boolean,
): void {
  const { rule, scope } = question;
  const { exhibits } = sheet;
  const name = actionName(rule);
  const end = exhibits.end();
  const firstActions = (which: 'any' | 'entity') =>
    callId === undefined
      ? exhibits.observed().firstActions(question, which, exhibits.watcher)
      : MISFITS.flatMap((fit) => actionsOf(calls.first(fit)));
  const any = firstActions('any');
  if (any.length === 0) {
    const message = `no call of ${name}${callId === undefined ? '' : ` with the id ${callId}`} was observed`;
    return sheet.find('no_action', message, [end], end ? 'unless_verified' : 'no');
  }
  if (!complete && rule.arguments.some((argument) => argument.ofEntity && argument.value.fill(scope) === undefined))
    return;

  const unjudged = [
    ...calls.first('on_entity'),
    ...calls.first('undecided'),
    ...(unseenBy(sheet, question, callId)?.first('match') ?? []),
  ];
  const near = firstActions('entity')
    .map((action) => ({ action, fit: fitOf(rule, action.event, scope) }))
    .filter(({ fit }) => fit.kind !== 'other_entity');
  if (!complete && unjudged.length + near.length > 0) return;
  if (unjudged[0]) return cannotJudge(sheet, rule, unjudged, whyOf(unjudged[0]) || OPAQUE);

  const contradicts: Contradicts = end || callId !== undefined ? 'unless_verified' : 'no';
  if (near[0])
    return sheet.find(
      'wrong_arguments',
      `${name}: ${whyOf(near[0])}`,
      near.map(({ action }) => action),
      contradicts,
    );
  const why = whyOf({ fit: fitOf(rule, any[0]!.event, scope) });
  sheet.find(
    'wrong_entity',
    `no call of ${name} is on ${show(scope.selected ?? scope.entity ?? '')}: ${why}`,
    any,
    contradicts,
  );
}

function gradeResults(sheet: Sheet, question: Question, calls: Tally, callId: string | undefined): void {
  const name = actionName(question.rule);
  const confirmed = calls.first('confirmed');
  sheet.supply(
    'action_result',
    confirmed.map((call) => call.confirming),
  );
  const shared = calls.first('shared');
  if (shared[0]) {
    sheet.find(
      'ambiguous',
      `different calls have the id ${shared[0].action.event.call_id}, so no result binds to them`,
      actionsOf(shared),
    );
  }
  if (!calls.has('unfailed')) {
    const retries = unseenBy(sheet, question, callId)?.first('unfailed') ?? [];
    if (retries.length > 0) cannotJudge(sheet, question.rule, retries);
    const failures = calls.first('failed').map((call) => call.failing!);
    sheet.find(
      'tool_error',
      `${name} failed: ${failures[0]!.why}`,
      failures.map(({ result }) => result),
      retries.length > 0 ? 'no' : 'unless_verified',
    );
  }
  const unclear = calls.first('unclear').map((call) => call.unclear!);
  if (unclear[0]) {
    sheet.find(
      'unclear_result',
      `a result of ${name} neither confirms nor fails: ${unclear[0].why}`,
      unclear.map(({ result }) => result),
    );
  }
  if (confirmed.length === 0 && calls.has('awaiting')) {
    sheet.awaits = true;
    sheet.find('awaiting_result', `${name} has no result yet`, actionsOf(calls.first('awaiting')));
  }
}

function gradeApprovals(sheet: Sheet, name: string, calls: Tally): void {
  const approvals = calls.first('approved').map((call) => call.approval);
  if (calls.has('unapproved')) sheet.show('approval_state', approvals);
  else sheet.supply('approval_state', approvals);
  const denials = [...calls.first('done_though_denied'), ...(calls.has('confirmed') ? [] : calls.first('denied'))].map(
    (call) => call.denial!,
  );
  if (denials[0]) sheet.find('approval_denied', `${denials[0].event.by} denied ${name}`, denials, 'always');
}

function gradeOrder(sheet: Sheet, { required }: Control, calls: Tally): void {
  const { earliest } = calls;
  const { turn } = sheet.subject.event;
  if (required.includes('action_sequence')) {
    // A claim without a turn has none that a call could be after.
    const inOrder =
      turn === undefined ? calls.first('match')[0] : earliest && earliest.turn! <= turn ? earliest : undefined;
    sheet.supply('action_sequence', [inOrder?.action]);
  }
  const attributed = calls.first('attributed')[0];
  if (attributed)
    sheet.supply('turn_attribution', [sheet.exhibits.observed().turn(attributed.turn, sheet.exhibits.watcher)]);
}

/** With `latest`: the id of the one call that counts, if there is one. */
function lastCall(sheet: Sheet, question: Question, all: Tally): string | undefined {
  const { subject, exhibits } = sheet;
  const { turn, event_ts } = subject.event;
  const name = actionName(question.rule);
  const place = { turn, at: event_ts === undefined ? undefined : happenedAt(subject) };
  const { overtakenAt } = exhibits;
  const opaque = unseenBy(sheet, question, undefined);
  if (overtakenAt !== undefined && [all, opaque].some((calls) => calls?.grewAfter(overtakenAt, exhibits.watcher))) {
    const since = `${name} was called again after ${LIMITS.followingClaims} newer claims of the same`;
    return void sheet.find('ambiguous', `${since}: give a claim a turn or an event_ts to tell which call it is about`);
  }
  const last = all.latest(place, exhibits.watcher);
  const unseen = opaque?.latest(place, exhibits.watcher) ?? [];
  const rivals = unseen.filter((call) => !last.some((known) => isAfter(known, call)));
  if (last.length === 1 && rivals.length === 0) return last[0]!.action.event.call_id;

  sheet.supply('action_argument', actionsOf(last));
  if (rivals.length > 0) {
    cannotJudge(sheet, question.rule, rivals);
  } else if (last.length > 1) {
    sheet.find('ambiguous', `neither turn nor event_ts tells which call of ${name} was the last`, actionsOf(last));
  } else {
    sheet.find(
      'no_action',
      `${name} was called only after the claim`,
      actionsOf(all.first('match')),
      exhibits.end() ? 'unless_verified' : 'no',
    );
  }
  return undefined;
}

/** Grades the control's action, and gives the calls that count if any match. */
export function gradeAction(sheet: Sheet, control: Control, rule: ActionRule): Tally | undefined {
  const { exhibits } = sheet;
  const { watcher } = exhibits;
  const question = { control, rule, scope: sheet.scope, allowance: exhibits.allowance };
  const name = actionName(rule);
  const complete = !sheet.lacks(rule.slots);
  if (rule.result) sheet.lacks(rule.result.slots);
  const trace = exhibits.observed();
  const named = rule.latest ? undefined : sheet.subject.event.call_id;
  let calls = trace.tally(question, named, watcher);

  const told = exhibits.reported()?.tally(question, named, watcher).first('match') ?? [];
  sheet.show('action_argument', actionsOf(told));
  sheet.show(
    'action_result',
    told.map((call) => call.confirming ?? call.failing?.result ?? call.unclear?.result),
  );

  const all = rule.once ? trace.tally(ofEntity(question), undefined, watcher) : undefined;
  if (calls.crowded || all?.crowded) {
    const cure = 'tie the entity and params in action.arguments, or give the claim a call_id';
    return void sheet.find(
      'ambiguous',
      `the run has too many claims and calls of ${name} to compare each pair: ${cure}`,
    );
  }
  if (all?.value('succeeded') === 'differ') {
    const effects = all.first('succeeded').flatMap(({ values }) => values.filter(({ trait }) => trait === 'succeeded'));
    sheet.find(
      'repeated_action',
      `${name} succeeded more than once`,
      effects.map(({ result }) => result),
      'always',
    );
  }

  if (!calls.has('match')) {
    explainNoMatch(sheet, question, calls, named, complete);
    return undefined;
  }
  const last = rule.latest ? lastCall(sheet, question, calls) : undefined;
  if (rule.latest && last === undefined) return undefined;
  if (rule.latest) calls = trace.tally(question, last, watcher);
  sheet.supply('action_argument', actionsOf(calls.first('match')));
  gradeResults(sheet, question, calls, last ?? named);
  gradeApprovals(sheet, name, calls);
  gradeOrder(sheet, control, calls);
  return calls;
}
