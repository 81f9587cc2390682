import {
  type Claim,
  type ControlDefinition,
  type EvidenceKind,
  type FindingCode,
  type Level,
  LEVELS,
} from '@readback/contracts';

export const RUNG_OF: Record<EvidenceKind, Level> = {
  conversation: 'claimed',
  entity_selection: 'claimed',
  action_argument: 'observed',
  action_sequence: 'observed',
  turn_attribution: 'observed',
  approval_state: 'observed',
  citation: 'observed',
  action_result: 'confirmed',
  acknowledgement: 'confirmed',
  post_condition: 'verified',
};

/** The rung that a finding speaks against. */
export const RUNG_AGAINST: Partial<Record<FindingCode, Level>> = {
  no_action: 'observed',
  wrong_entity: 'observed',
  wrong_arguments: 'observed',
  approval_denied: 'observed',
  unsupported_citation: 'observed',
  tool_error: 'confirmed',
  unclear_result: 'confirmed',
  repeated_action: 'confirmed',
  provider_rejected: 'confirmed',
  not_applied: 'verified',
  reversed: 'verified',
  unverifiable: 'verified',
};

/** `passed`: the claim stands higher, on a read-back, and nothing observed holds this rung itself. */
export type Standing = 'reached' | 'passed' | 'unreached' | 'refuted' | 'unasked';

function asks(control: ControlDefinition, level: Level): boolean {
  if (level === 'verified') return Boolean(control.verification);
  return Boolean(control.action ?? (level === 'observed' && control.citation));
}

export function standingOn(
  level: Level,
  claim: Pick<Claim, 'level' | 'evidence' | 'findings'>,
  control?: ControlDefinition,
): Standing {
  if (claim.findings.some(({ code, contradicts }) => contradicts && RUNG_AGAINST[code] === level)) return 'refuted';
  if (level === 'claimed' || level === claim.level) return 'reached';
  if (control && !asks(control, level)) return 'unasked';
  if (LEVELS.indexOf(level) > LEVELS.indexOf(claim.level)) return 'unreached';
  const has = (kind: EvidenceKind) => claim.evidence.some((one) => one.kind === kind && one.authority === 'observed');
  const holds =
    level === 'confirmed'
      ? has('action_result') && (!control?.acknowledgement || has('acknowledgement'))
      : has('action_argument') || (!control?.action && has('citation'));
  return holds || claim.level !== 'verified' ? 'reached' : 'passed';
}
