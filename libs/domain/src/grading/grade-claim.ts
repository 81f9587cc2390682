import { durationMs, type Finding, FINDING_CODES, type Level, LEVELS, type Status } from '@readback/contracts';
import type { Control } from '../controls/control';
import { trustedTime } from '../ledger/recorded';
import { assertionOf } from './assertion';
import type { DueCheck, Grade } from './grade';
import { withResult } from './judged';
import { gradeAcknowledgement } from './rule-ack';
import { gradeAction } from './rule-action';
import { gradeChecks } from './rule-checks';
import { gradeCitations } from './rule-citations';
import { gradeSelection, resolveEntity } from './rule-entity';
import { type Exhibits, Sheet } from './sheet';
import type { Subject } from './subject';

const UNCHECKED_VALID_FOR_MS = durationMs('24h');

const UNTESTED = 'nothing: no control tests this claim';

interface Standing {
  level: Level;
  assertion: string;
  /** The findings that contradict "unless verified" do not. */
  excused: boolean;
  /** A cited source is still to be read. */
  unreadSource: boolean;
}

function underControl(sheet: Sheet, control: Control): Standing {
  const { action, acknowledgement, required } = control;
  const { exhibits, supplied, scope } = sheet;
  resolveEntity(sheet, control);
  const calls = action && gradeAction(sheet, control, action);
  gradeSelection(sheet, control, calls);
  if (acknowledgement) gradeAcknowledgement(sheet, acknowledgement, calls);
  if (required.includes('conversation'))
    sheet.supply('conversation', [exhibits.observed().turn(sheet.subject.event.turn, exhibits.watcher)]);
  const unreadSource = gradeCitations(sheet, control.citation);
  const { verified, unread } = gradeChecks(sheet, control, calls);

  const confirmed = supplied.has('action_result') && (!acknowledgement || supplied.has('acknowledgement'));
  const observed = supplied.has(action ? 'action_argument' : 'citation');
  const result = sheet.findings.has('ambiguous') ? undefined : calls?.first('confirmed')[0]?.confirming;
  return {
    level: verified ? 'verified' : confirmed ? 'confirmed' : observed ? 'observed' : 'claimed',
    assertion: assertionOf(control, result ? withResult(scope, result) : scope),
    excused: verified || unread,
    unreadSource,
  };
}

function withoutControl(sheet: Sheet): Standing {
  const { control, cites } = sheet.subject.event;
  if (control !== undefined)
    sheet.find('unknown_control', `no control ${control} was defined when the claim was recorded`);
  const quotes = cites?.some((cite) => cite.quote && cite.url === undefined);
  return {
    level: 'claimed',
    assertion: quotes ? 'each quote is in its source; no control tests the claim itself' : UNTESTED,
    excused: false,
    unreadSource: gradeCitations(sheet, undefined),
  };
}

function withoutEvidence(sheet: Sheet, cause: string): Standing {
  const { control } = sheet.subject;
  sheet.find('unverifiable', cause);
  const assertion = control ? assertionOf(control, sheet.scope) : UNTESTED;
  return { level: 'claimed', assertion, excused: false, unreadSource: false };
}

function findingsOf(sheet: Sheet, excused: boolean): Finding[] {
  return [...sheet.findings]
    .sort(([a], [b]) => FINDING_CODES.indexOf(a) - FINDING_CODES.indexOf(b))
    .map(([code, { messages, evidence, contradicts }]) => ({
      code,
      message: messages.join('; '),
      contradicts: contradicts === 'always' || (contradicts === 'unless_verified' && !excused),
      evidence,
    }));
}

/** A claim's grade on the evidence so far, and the reads that are due for it by their keys. */
export function gradeClaim(subject: Subject, exhibits: Exhibits): { grade: Grade; due: Map<string, DueCheck> } {
  const { control, event, ungraded } = subject;
  const { cutOff } = exhibits;
  const sheet = new Sheet(subject, exhibits);
  const { level, assertion, excused, unreadSource } = ungraded
    ? withoutEvidence(sheet, ungraded)
    : control
      ? underControl(sheet, control)
      : withoutControl(sheet);
  if (cutOff) {
    sheet.find('unverifiable', cutOff);
    sheet.due.clear();
  }
  const findings = findingsOf(sheet, excused);
  const missing = control?.required.filter((kind) => !sheet.supplied.has(kind)) ?? [];

  let status: Status = 'uncertain';
  if (findings.some((finding) => finding.contradicts)) status = 'contradicted';
  else if (!control) status = 'unchecked';
  else if (LEVELS.indexOf(level) >= LEVELS.indexOf(control.level) && missing.length === 0 && !ungraded && !cutOff)
    status = 'supported';

  const newest = sheet.newest === -Infinity ? trustedTime(subject) : sheet.newest;
  const grade: Grade = {
    entity: sheet.scope.entity,
    control: event.control === undefined ? undefined : { id: event.control, version: control?.version },
    assertion,
    level,
    status,
    settled:
      status === 'contradicted' || cutOff !== undefined || !(unreadSource || (status === 'uncertain' && sheet.awaits)),
    missing,
    checks: sheet.checks,
    findings,
    evidence: sheet.evidence,
    fresh_until: newest + (control?.validForMs ?? UNCHECKED_VALID_FOR_MS),
  };
  return { grade, due: sheet.due };
}
