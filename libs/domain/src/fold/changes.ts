import type { DueCheck, Grade } from '../grading/grade';
import type { Subject } from '../grading/subject';
import type { Stored } from '../ledger/recorded';

/** One version of a claim's grade, in force from the entry at `seq`. */
export interface GradeChange {
  subject: Subject;
  seq: number;
  recordedAt: number;
  grade: Grade;
  /** The grade as JSON. */
  text: string;
}

/** A read that has become due or changed, or, without `due`, is no longer wanted. */
export interface CheckChange {
  subject: Subject;
  /** The SHA-256 of the check as it is asked. */
  key: string;
  due?: DueCheck;
}

/** A run that must hear of each later entry that answers to a ref. */
export interface Watch {
  ref: string;
  run: string;
}

/** What some entries did to the views. */
export interface Changes {
  /** At least one. */
  entries: Stored[];
  claims: Subject[];
  /** In seq order. */
  grades: GradeChange[];
  /** At most one for each claim and key. */
  checks: CheckChange[];
  /** May repeat watches that earlier changes held. */
  watches: Watch[];
}
