import { type EntryRole, type EventOf, LIMITS } from '@readback/contracts';
import type { Control } from '../controls/control';

/** A claim to grade: one that was published, or one that a control derived. */
export interface Subject {
  id: string;
  /** Orders the claims of a view: by seq, then by their order within that entry. */
  pos: number;
  seq: number;
  recordedAt: number;
  publisher: string;
  role: EntryRole;
  event: EventOf<'claim'>;
  /** The version in force when it was recorded. */
  control?: Control;
  derivedFrom?: string;
  /** Why no evidence is held against it: a limit was passed. */
  ungraded?: string;
}

export const posOf = (seq: number, ordinal = 0): number => seq * LIMITS.claimsPerEvent + ordinal;
