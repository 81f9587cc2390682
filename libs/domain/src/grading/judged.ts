import { ask, type Asked } from '../controls/ask';
import { confirms, type Fit, fitOf, toldBy } from '../controls/judge-call';
import { asText, type Scope } from '../controls/template';
import { happenedAt } from '../ledger/recorded';
import type { Action, Approval, Call, Result } from './call';
import type { Question } from './question';
import type { Place } from './signal';

/** What may be true of an action, as one claim sees it. All but a fit and `succeeded` are said only of matching calls. */
export type Trait =
  | Fit['kind']
  | 'shared'
  | 'awaiting'
  | 'confirmed'
  | 'failed'
  | 'unfailed'
  | 'unclear'
  | 'approved'
  | 'unapproved'
  | 'denied'
  | 'done_though_denied'
  | 'attributed'
  | Variable;

/** A trait that comes with values, so that calls can agree or differ: an effect, an ack's id or a check. */
export type Variable = 'succeeded' | 'ack' | `check ${number}`;

export interface Value {
  trait: Variable;
  key: string;
  result: Result;
  asked?: Asked;
}

export interface Judged extends Place {
  action: Action;
  fit: Fit;
  traits: Trait[];
  values: Value[];
  confirming?: Result;
  failing?: { result: Result; why: string };
  unclear?: { result: Result; why: string };
  approval?: Approval;
  denial?: Approval;
}

export const withResult = ({ entity, selected, params }: Scope, { event }: Result): Scope => ({
  entity,
  selected,
  params,
  result: event.output,
  provider_id: event.provider_id,
});

function bind({ control, scope }: Question, result: Result, values: Value[]): void {
  const filled = withResult(scope, result);
  const ackId = control.acknowledgement?.needsResult ? asText(control.acknowledgement.id.fill(filled)) : undefined;
  if (ackId !== undefined) values.push({ trait: 'ack', key: ackId, result });
  control.checks.forEach((check, at) => {
    const asked = check.needsResult ? ask(check, filled) : undefined;
    if (asked) values.push({ trait: `check ${at}`, key: asked.key, result, asked });
  });
}

function judgeResults(question: Question, call: Call, judged: Judged): void {
  for (const result of call.results) {
    const verdict = confirms(question.rule, result.event, question.scope);
    if (verdict.holds) {
      judged.confirming ??= result;
      bind(question, result, judged.values);
    } else if (verdict.holds === false) judged.failing ??= { result, why: verdict.why };
    else judged.unclear ??= { result, why: verdict.why };
  }
  const { approvers } = question.control;
  for (const approval of call.approvals) {
    if (approvers && !approvers.includes(approval.event.by)) continue;
    if (approval.event.approved) judged.approval ??= approval;
    else judged.denial ??= approval;
  }
}

/** For `once`: a call succeeded if its result confirms what its own arguments asked for. */
function judgeEffect({ rule, scope, of }: Question, call: Call, { action, fit, values }: Judged): void {
  if (fit.kind !== 'match' && (of !== 'entity' || fit.kind === 'other_entity' || fit.kind === 'undecided')) return;
  const own = { ...scope, params: toldBy(rule, action.event, scope).params };
  const successes = call.results.filter(({ event }) => confirms(rule, event, own).holds);
  const effects = successes.filter(({ event }) => event.provider_id !== undefined);
  // One call is one effect, under the same name whichever of its results came first.
  const result = effects.sort((a, b) => (a.event.provider_id! < b.event.provider_id! ? -1 : 1))[0] ?? successes[0];
  if (!result) return;
  const { provider_id, call_id } = result.event;
  values.push({
    trait: 'succeeded',
    key: provider_id === undefined ? `call ${call_id}` : `effect ${provider_id}`,
    result,
  });
}

export function judge(question: Question, action: Action, call: Call, turnRecorded: boolean, known?: Fit): Judged {
  const { rule, scope } = question;
  const { turn, event_ts } = action.event;
  const fit = known ?? fitOf(rule, action.event, scope);
  const traits: Trait[] = [fit.kind];
  const judged: Judged = {
    action,
    fit,
    traits,
    values: [],
    turn,
    at: rule.latest && event_ts ? happenedAt(action) : undefined,
  };
  if (rule.once && !call.shared) judgeEffect(question, call, judged);

  if (fit.kind === 'match') {
    if (call.shared) traits.push('shared');
    else judgeResults(question, call, judged);
    const { confirming, failing, unclear, approval, denial } = judged;
    if (!call.shared && call.results.length === 0) traits.push('awaiting');
    traits.push(failing ? 'failed' : 'unfailed');
    if (confirming) traits.push('confirmed');
    if (unclear) traits.push('unclear');
    if (approval) traits.push('approved');
    else if (confirming) traits.push('unapproved');
    if (denial) traits.push(confirming ? 'done_though_denied' : 'denied');
    if (turnRecorded) traits.push('attributed');
  }
  for (const { trait } of judged.values) if (!traits.includes(trait)) traits.push(trait);
  // A list that has grown has room to spare.
  judged.traits = traits.slice();
  if (judged.values.length > 0) judged.values = judged.values.slice();
  return judged;
}
