import { LIMITS } from '@readback/contracts';
import type { ActionRule, Control } from '../controls/control';
import { fitOf, OPAQUE } from '../controls/judge-call';
import { show } from '../controls/match';
import { happenedAt } from '../ledger/recorded';
import { actionName } from './assertion';
import type { Judged, Question } from './judged';
import type { Contradicts, Sheet } from './sheet';
import type { Tally } from './tally';

const MISFITS = ['other_entity', 'wrong_arguments', 'on_entity', 'undecided'] as const;
const actionsOf = (calls: readonly Judged[]) => calls.map(({ action }) => action);
const whyOf = ({ fit }: Pick<Judged, 'fit'>) => (fit.kind === 'match' ? '' : fit.why);

/** Says why no call matches. What cannot be judged accuses nobody. */
function explainNoMatch(
  sheet: Sheet,
  { rule, scope }: Question,
  calls: Tally,
  callId: string | undefined,
  complete: boolean,
): void {
  const { exhibits } = sheet;
  const name = actionName(rule);
  const end = exhibits.end();
  const { any, opaque } =
    callId === undefined
      ? exhibits.observed().actions(rule.names, exhibits.watcher)
      : { any: MISFITS.flatMap((fit) => actionsOf(calls.first(fit))), opaque: [] };
  if (any.length === 0) {
    const message = `no call of ${name}${callId === undefined ? '' : ` with the id ${callId}`} was observed`;
    return sheet.find('no_action', message, [end], end ? 'unless_verified' : 'no');
  }
  if (!complete && rule.arguments.some(({ ofEntity, value }) => ofEntity && value.fill(scope) === undefined)) return;

  const unjudged = [...calls.first('on_entity'), ...calls.first('undecided')];
  const unseen = rule.arguments.length > 0 ? opaque : [];
  if (unjudged.length + unseen.length > 0) {
    const why = unjudged[0] ? whyOf(unjudged[0]) : OPAQUE;
    if (complete)
      sheet.find('ambiguous', `a call of ${name} cannot be judged: ${why}`, [...actionsOf(unjudged), ...unseen]);
    return;
  }
  const contradicts: Contradicts = end || callId !== undefined ? 'unless_verified' : 'no';
  const wrong = calls.first('wrong_arguments');
  if (wrong[0]) return sheet.find('wrong_arguments', `${name}: ${whyOf(wrong[0])}`, actionsOf(wrong), contradicts);
  const why = whyOf({ fit: fitOf(rule, any[0]!.event, scope) });
  sheet.find(
    'wrong_entity',
    `no call of ${name} is on ${show(scope.selected ?? scope.entity ?? '')}: ${why}`,
    any,
    contradicts,
  );
}

function gradeResults(sheet: Sheet, name: string, calls: Tally): void {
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
    const failures = calls.first('failed').map((call) => call.failing!);
    sheet.find(
      'tool_error',
      `${name} failed: ${failures[0]!.why}`,
      failures.map(({ result }) => result),
      'unless_verified',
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
function lastCall(sheet: Sheet, name: string, all: Tally): string | undefined {
  const { subject, exhibits } = sheet;
  const { turn, event_ts } = subject.event;
  const last = all.latest({ turn, at: event_ts === undefined ? undefined : happenedAt(subject) }, exhibits.watcher);
  const ids = new Set(last.map(({ action }) => action.event.call_id));
  if (ids.size === 1) return last[0]!.action.event.call_id;
  if (ids.size > 1) {
    const tied = actionsOf(last.slice(0, LIMITS.witnesses));
    sheet.supply('action_argument', tied);
    sheet.find('ambiguous', `neither turn nor event_ts tells which call of ${name} was the last`, tied);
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
  const question = { control, rule, scope: sheet.scope };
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

  const all = rule.once ? trace.tally(question, undefined, watcher) : undefined;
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
  if (rule.latest) {
    const last = lastCall(sheet, name, calls);
    if (last === undefined) return undefined;
    calls = trace.tally(question, last, watcher);
  }
  sheet.supply('action_argument', actionsOf(calls.first('match')));
  gradeResults(sheet, name, calls);
  gradeApprovals(sheet, name, calls);
  gradeOrder(sheet, control, calls);
  return calls;
}
