import { type ControlDefinition, DEFAULT_WITHIN, durationMs, type EvidenceKind, type Fault } from '@readback/contracts';
import { leavesOf } from './paths';
import { unquoted } from './template';

const ACTION_KINDS: EvidenceKind[] = [
  'action_argument',
  'action_result',
  'action_sequence',
  'turn_attribution',
  'approval_state',
];

/** What a control asks for that nothing could ever supply, so that its claims would stay uncertain for ever. */
export function unmeetable(definition: ControlDefinition): Fault[] {
  const {
    action,
    acknowledgement,
    approvers,
    verification,
    evidence_required,
    level,
    claims_from,
    selection,
    valid_for,
  } = definition;
  const faults: Fault[] = [];
  const needs = (met: unknown, path: Fault['path'], what: string) =>
    met || faults.push({ path, message: `needs ${what}` });
  evidence_required.forEach((kind, at) => {
    const path = ['evidence_required', at];
    if (ACTION_KINDS.includes(kind)) needs(action, path, 'an action');
    if (kind === 'acknowledgement') needs(acknowledgement, path, 'an acknowledgement');
    if (kind === 'post_condition') needs(verification, path, 'a verification');
  });
  needs(selection !== 'entity' && selection !== 'provider_id', ['selection'], 'a name that no template has');
  for (const [path, value] of leavesOf(action?.arguments ?? {})) {
    const message = value === null && path.length > 1 && unquoted(path.at(-1)!, selection);
    if (message) faults.push({ path: ['action', 'arguments', ...path.slice(0, -1)], message });
  }
  if (approvers) needs(action, ['approvers'], 'an action');
  if (level === 'verified') needs(verification, ['level'], 'a verification');
  if (level === 'confirmed') needs(action ?? verification, ['level'], 'an action');
  verification?.after.forEach(({ within, recheck }, at) => {
    const needsTime = (after: string, ...path: Fault['path']) =>
      needs(
        durationMs(after) < durationMs(valid_for),
        ['verification', 'after', at, ...path],
        `a valid_for longer than ${after}: nothing is read for a claim older than ${valid_for}`,
      );
    // A short valid_for that is written beside the default is no contradiction of the author's.
    if (within !== DEFAULT_WITHIN) needsTime(within, 'within');
    recheck.forEach((after, index) => needsTime(after, 'recheck', index));
  });
  if (claims_from?.entities) needs(claims_from.says, ['claims_from', 'entities'], 'says');
  if (claims_from?.calls) {
    needs(
      action && (verification ?? acknowledgement),
      ['claims_from', 'calls'],
      'an action, and a verification or an acknowledgement',
    );
  }
  return faults;
}
