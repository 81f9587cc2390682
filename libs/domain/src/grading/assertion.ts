import type { JsonObject } from '@readback/contracts';
import type { ActionRule, CheckRule, Control, PacketGate } from '../controls/control';
import { show } from '../controls/match';
import { leavesOf } from '../controls/paths';
import type { Scope } from '../controls/template';

export const actionName = ({ names }: ActionRule): string => names.join(' or ');

const fields = (pattern: JsonObject) =>
  leavesOf(pattern)
    .map(([path, value]) => `${show(path.join('.'))} ${show(value)}`)
    .join(' and ');

export function actionAssertion(rule: ActionRule, scope: Scope): string {
  const args = rule.arguments.map(({ path, value }) => `${path.join('.')}: ${show(value.draft(scope))}`);
  if (rule.assert) args.push(show(rule.assert.source));
  return `${rule.latest ? 'the last ' : ''}${actionName(rule)}(${args.join(', ')}) succeeded${rule.once ? ' once' : ''}`;
}

function checkAssertion({ definition, entity, expect, assert }: CheckRule, scope: Scope): string {
  const tests = [expect && `has ${fields(expect.draft(scope))}`, assert && `meets ${show(assert.source)}`].filter(
    Boolean,
  );
  return `${definition.capability}(${show(entity.draft(scope))}) ${definition.absent ? 'is not there' : tests.join(' and ')}`;
}

function packetAssertion({ templates, asserts }: PacketGate): string {
  const cited = `a packet${templates ? ` of ${templates.join(' or ')}` : ''} is cited`;
  const tests = asserts.map(({ source }) => (asserts.length > 1 ? `(${show(source)})` : show(source)));
  return tests.length > 0 ? `${cited} and every cited packet meets ${tests.join(' and ')}` : cited;
}

/** Spells out what a control tests for one claim. A template without a value is left as it was written. */
export function assertionOf({ action, approvers, acknowledgement, citation, checks }: Control, scope: Scope): string {
  const parts = [
    action && actionAssertion(action, scope),
    approvers && `${approvers.join(' or ')} approved it`,
    acknowledgement && `${acknowledgement.provider} acknowledged ${show(acknowledgement.id.draft(scope))}`,
    citation &&
      (citation.contains
        ? `a cited source has "${show(citation.contains.draft(scope))}"`
        : !citation.packet && 'a cited source bears out its quote'),
    citation?.packet && packetAssertion(citation.packet),
    ...checks.map((check) => checkAssertion(check, scope)),
  ].filter(Boolean);
  return parts.length > 1 ? `${parts.slice(0, -1).join(', ')}, and ${parts.at(-1)}` : parts.join('');
}
