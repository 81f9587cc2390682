import { canonical } from '@readback/proof';
import type { Recorded } from '../ledger/recorded';
import { appended, EMPTY } from './signal';

export type Action = Recorded<'action'>;
export type Result = Recorded<'result'>;
export type Approval = Recorded<'approval'>;

/** Two observers may each record the same call. */
const sameCall = ({ event: a, publisher }: Action, { event: b, publisher: other }: Action): boolean =>
  a.name === b.name &&
  a.turn === b.turn &&
  (publisher !== other || a.event_ts === b.event_ts) &&
  canonical(a.arguments ?? null) === canonical(b.arguments ?? null);

/** Everything of one run that has one `call_id`. */
export class Call {
  actions: Action[] = EMPTY;
  results: Result[] = EMPTY;
  approvals: Approval[] = EMPTY;
  /** Different actions have this id, so no result or approval binds to any of them. */
  shared = false;

  addAction(action: Action): void {
    this.shared ||= this.actions.some((other) => !sameCall(action, other));
    this.actions = appended(this.actions, action);
  }
}
