import type { Check, Claim, Evidence } from '@readback/contracts';

/** The part of a claim that evidence decides. A view keeps one for each seq at which it changed. */
export interface Grade extends Pick<
  Claim,
  'entity' | 'control' | 'assertion' | 'level' | 'status' | 'settled' | 'missing' | 'checks' | 'findings'
> {
  evidence: Omit<Evidence, 'href'>[];
  /** After this time, in milliseconds since 1970, the claim is stale. */
  fresh_until: number;
}

/** A read that a worker should make. Times are in milliseconds since 1970. */
export interface DueCheck {
  check: Check;
  /** When the check first fell due; the back-off grows from here. */
  dueAt: number;
  notBefore: number;
  /** A mismatch that is read before this is not conclusive. */
  conclusiveAt: number;
  /** Nothing is read after this. */
  expiresAt?: number;
  /** The outcome that stands, if reading the same again would be no news. */
  standing?: 'mismatch';
  /** No conclusive read is recorded yet. */
  open: boolean;
  /** The seqs of the confirming results. */
  results?: number[];
}
