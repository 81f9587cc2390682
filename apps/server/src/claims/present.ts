import { authorityOf, type Claim, isoTime } from '@readback/contracts';
import type { Grade, Subject } from '@readback/domain';

export const hrefOf = (id: string): string => `/v1/events/${id}`;

export interface Graded {
  subject: Omit<Subject, 'control' | 'pos'>;
  grade: Grade;
  /** The entry that gave it the grade. */
  seq: number;
  recordedAt: number;
}

/** A claim as users read it, at a time in milliseconds since 1970. */
export function present({ subject, grade, seq, recordedAt }: Graded, supersededBy: string[], time: number): Claim {
  const { type, idempotency_key, undated, control, entity, ...said } = subject.event;
  const { fresh_until, evidence, ...verdict } = grade;
  return {
    id: subject.id,
    seq: subject.seq,
    recorded_at: isoTime(subject.recordedAt),
    publisher: subject.publisher,
    authority: authorityOf(subject.role),
    ...said,
    derived_from: subject.derivedFrom,
    ...verdict,
    stale: time > fresh_until,
    superseded_by: supersededBy,
    evidence: evidence.map((item) => ({ ...item, href: hrefOf(item.id) })),
    graded_seq: seq,
    graded_at: isoTime(recordedAt),
    href: hrefOf(subject.derivedFrom ?? subject.id),
  };
}
