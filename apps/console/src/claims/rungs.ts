import { type Claim, type ControlDefinition, type EvidenceKind, type Level, LEVELS } from '@readback/contracts';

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

/** `passed`: the claim stands higher, on a read-back, and nothing observed holds this rung itself. */
export type Standing = 'reached' | 'passed' | 'unreached' | 'unasked';

function asks(control: ControlDefinition, level: Level): boolean {
  if (level === 'verified') return Boolean(control.verification);
  return Boolean(control.action ?? (level === 'observed' && control.citation));
}

export function standingOn(
  level: Level,
  claim: Pick<Claim, 'level' | 'evidence'>,
  control?: ControlDefinition,
): Standing {
  if (level === 'claimed' || level === claim.level) return 'reached';
  if (control && !asks(control, level)) return 'unasked';
  if (LEVELS.indexOf(level) > LEVELS.indexOf(claim.level)) return 'unreached';
  const has = (kind: EvidenceKind) => claim.evidence.some((one) => one.kind === kind && one.authority === 'observed');
  const holds =
    level === 'confirmed'
      ? has('action_result') && (!control?.acknowledgement || has('acknowledgement'))
      : has(control && !control.action ? 'citation' : 'action_argument');
  return holds || claim.level !== 'verified' ? 'reached' : 'passed';
}
