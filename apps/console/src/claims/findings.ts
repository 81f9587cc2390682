import type { Claim, EvidenceKind, FindingCode } from '@readback/contracts';

/** Each finding in plain words. Its `message` has the particulars. */
export const FINDINGS: Record<FindingCode, string> = {
  no_action: 'No call was observed',
  wrong_entity: 'Acted on the wrong thing',
  wrong_arguments: 'Called with other arguments',
  tool_error: 'The tool failed',
  repeated_action: 'Done more than once',
  provider_rejected: 'The provider rejected it',
  approval_denied: 'Approval was denied',
  not_applied: 'It did not take effect',
  reversed: 'It was undone later',
  unsupported_citation: 'The source does not say so',
  untraceable: 'A source cannot be traced',
  awaiting_result: 'Waiting for the result',
  awaiting_acknowledgement: 'Waiting for the provider',
  awaiting_verification: 'Waiting for the read-back',
  unverifiable: 'Could not be read back',
  ambiguous: 'The evidence is ambiguous',
  incomplete_claim: 'The claim lacks a value',
  unclear_result: 'The result is unclear',
  unknown_control: 'Its control is unknown',
};

export const EVIDENCE: Record<EvidenceKind, string> = {
  conversation: 'Conversation',
  action_argument: 'Matching call',
  action_result: 'Confirming result',
  action_sequence: 'Call before the claim',
  turn_attribution: 'Turn of the call',
  entity_selection: 'Selection',
  approval_state: 'Approval',
  acknowledgement: 'Provider’s acknowledgement',
  citation: 'Cited source',
  post_condition: 'Read-back',
};

/** A claim's assertion as a line under its summary. */
export const testedText = ({ assertion }: Pick<Claim, 'assertion'>): string =>
  assertion.startsWith('nothing: ') ? `Tested ${assertion}` : `Tested: ${assertion}`;
