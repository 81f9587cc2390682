import {
  authorityOf,
  type CheckReport,
  type EvidenceKind,
  type FindingCode,
  isoTime,
  LIMITS,
} from '@readback/contracts';
import { type Scope, type Slot, slotValue } from '../controls/template';
import { isObserved, type Recorded, trustedTime } from '../ledger/recorded';
import type { DueCheck, Grade } from './grade';
import type { Reads } from './reads';
import type { Selections } from './selections';
import type { Watcher } from './signal';
import type { Subject } from './subject';
import type { Trace } from './trace';

/** What a claim is graded on. Each look-up also subscribes the claim, as `watcher`, to changes in the answer. */
export interface Exhibits {
  watcher: Watcher;
  observed(): Trace;
  reported(): Trace | undefined;
  /** Without a name, the selections of every name. */
  selections(name: string | undefined): Selections;
  end(): Recorded<'run_end'> | undefined;
  /** The entries of any run that answer to a ref, in seq order. */
  referring(ref: string): Recorded[];
  reads(checkKey: string): Reads | undefined;
  /** When a read-back was last asked for. */
  requestedAt: number | undefined;
  /** What comparing it with calls may cost, if no index narrows them. */
  allowance?: number;
  /** Under `latest`: the seq from which it no longer follows new calls. */
  overtakenAt?: number;
  /** Why later events will not count for it, if they will not. */
  cutOff?: string;
}

export type Contradicts = 'always' | 'unless_verified' | 'no';
type Witnesses = readonly (Recorded | undefined)[];

const MAX_MESSAGES = 4;
/** Observed and reported witnesses each have their share. */
const MAX_LISTED = 2 * LIMITS.witnesses;

/** Collects what the rules find out about one claim. */
export class Sheet {
  readonly findings = new Map<FindingCode, { messages: string[]; evidence: string[]; contradicts: Contradicts }>();
  readonly supplied = new Set<EvidenceKind>();
  readonly evidence: Grade['evidence'] = [];
  readonly checks: CheckReport[] = [];
  readonly due = new Map<string, DueCheck>();
  readonly scope: Scope;
  /** The time of the newest observed evidence. */
  newest = -Infinity;
  /** Since when the entity has been known. */
  knownAt: number;
  /** Several selections apply, and nothing says which one is meant. */
  undecidedSelection = false;
  /** A result, an ack or a conclusive read may still come. */
  awaits = false;

  constructor(
    readonly subject: Subject,
    readonly exhibits: Exhibits,
  ) {
    this.scope = { entity: subject.event.entity, selected: undefined, params: subject.event.params };
    this.knownAt = subject.recordedAt;
  }

  find(code: FindingCode, message: string, witnesses: Witnesses = [], contradicts: Contradicts = 'no'): void {
    const finding = this.findings.get(code) ?? { messages: [], evidence: [], contradicts };
    this.findings.set(code, finding);
    if (finding.contradicts !== 'always' && contradicts !== 'no') finding.contradicts = contradicts;
    if (finding.messages.length < MAX_MESSAGES && !finding.messages.includes(message)) finding.messages.push(message);
    for (const witness of witnesses) {
      if (!witness || finding.evidence.length >= MAX_LISTED || finding.evidence.includes(witness.id)) continue;
      finding.evidence.push(witness.id);
      if (contradicts !== 'no') this.date(witness);
    }
  }

  /** Lists evidence without counting it towards `evidence_required`. */
  show(kind: EvidenceKind, witnesses: Witnesses): void {
    for (const witness of witnesses) {
      const listed = this.evidence.filter((item) => item.kind === kind);
      if (!witness || listed.length >= MAX_LISTED || listed.some(({ id }) => id === witness.id)) continue;
      const captured_at = witness.event.event_ts ?? isoTime(witness.recordedAt);
      this.evidence.push({ kind, id: witness.id, authority: authorityOf(witness.role), captured_at });
      this.date(witness);
    }
  }

  /** Lists evidence and, if there is any, counts its kind as supplied. */
  supply(kind: EvidenceKind, witnesses: Witnesses): void {
    if (witnesses.some(Boolean)) this.supplied.add(kind);
    this.show(kind, witnesses);
  }

  /** Records each slot that the claim leaves without a value. True if there is one. */
  lacks(slots: Slot[]): boolean {
    const empty = slots.filter((slot) => slotValue(slot, this.scope) === undefined);
    for (const { name, root } of empty) {
      if (!(this.undecidedSelection && (root === 'entity' || root === 'selected')))
        this.find('incomplete_claim', `{${name}} has no value`);
    }
    return empty.length > 0;
  }

  private date(witness: Recorded): void {
    if (isObserved(witness) && witness.event.type !== 'run_end')
      this.newest = Math.max(this.newest, trustedTime(witness));
  }
}
