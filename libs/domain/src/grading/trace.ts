import { LIMITS } from '@readback/contracts';
import { slotValue } from '../controls/template';
import type { Recorded } from '../ledger/recorded';
import { type Action, type Approval, Call, type Result } from './call';
import { keyOf, type Question } from './question';
import { type Shelf, Shelves } from './shelves';
import { appended, EMPTY, obtain, Signals, type Watcher } from './signal';
import { Tally } from './tally';

const entityArguments = ({ rule }: Question) => rule.arguments.filter(({ ofEntity }) => ofEntity);

class TracedCall extends Call {
  /** Who has judged which of its actions. */
  judges: [Tally, Action][] = EMPTY;
  /** The tallies of claims that name this call. */
  narrowed: Tally[] = EMPTY;
}

const isCrowded = (tally: Tally) => tally.crowded;

/** The turns and calls of one run from publishers of one authority, indexed so that an event finds whom it affects. */
export class Trace {
  private readonly turns = new Map<number | undefined, Recorded<'turn'>>();
  private readonly turnSignals = new Signals<number | undefined>();
  private readonly calls = new Map<string, TracedCall>();
  private readonly named = new Map<string, Shelves>();
  private readonly tallies = new Map<string, Tally>();

  call(id: string): Call | undefined {
    return this.calls.get(id);
  }

  addTurn(entry: Recorded<'turn'>): void {
    for (const key of [entry.event.turn, undefined]) {
      if (this.turns.has(key)) continue;
      this.turns.set(key, entry);
      this.turnSignals.fire(key);
    }
  }

  /** The turn with this number; without a number, the first recorded. */
  turn(number: number | undefined, watcher: Watcher): Recorded<'turn'> | undefined {
    const turn = this.turns.get(number);
    if (!turn) this.turnSignals.watch(number, watcher);
    return turn;
  }

  addAction(action: Action): void {
    const call = this.callOf(action.event.call_id);
    const wasShared = call.shared;
    call.addAction(action);
    if (call.shared !== wasShared) this.rejudge(call);

    for (const shelf of this.namedOf(action.event.name).add(action)) {
      for (const tally of shelf.tallies) this.offer(tally, action);
      if (shelf.tallies.some(isCrowded)) shelf.tallies = shelf.tallies.filter((tally) => !tally.crowded);
    }
    for (const tally of call.narrowed)
      if (tally.question.rule.names.includes(action.event.name)) this.offer(tally, action);
  }

  addResult(result: Result): void {
    const call = this.callOf(result.event.call_id);
    call.results = appended(call.results, result);
    if (!call.shared) this.rejudge(call);
  }

  addApproval(approval: Approval): void {
    const call = this.callOf(approval.event.call_id);
    call.approvals = appended(call.approvals, approval);
    if (!call.shared) this.rejudge(call);
  }

  /** The first few actions of the question's names: of any, or of those that may be on its entity. */
  firstActions(question: Question, which: 'any' | 'entity', watcher: Watcher): Action[] {
    return question.rule.names.flatMap((name) => {
      const shelf =
        which === 'any' ? this.namedOf(name).all : this.namedOf(name).having(entityArguments(question), question.scope);
      shelf.firstFew.watch(watcher);
      return shelf.actions.slice(0, LIMITS.witnesses);
    });
  }

  /** The calls that bear on a question: the one with `callId`, or else all that may answer it. */
  tally(question: Question, callId: string | undefined, watcher: Watcher): Tally {
    const tally = obtain(this.tallies, keyOf(question, callId), () => this.open(question, callId));
    tally.changed.watch(watcher);
    return tally;
  }

  private open(question: Question, callId: string | undefined): Tally {
    const tally = new Tally(question, callId === undefined ? question.allowance : undefined);
    const { names } = question.rule;
    if (callId !== undefined) {
      const call = this.callOf(callId);
      call.narrowed = appended(call.narrowed, tally);
      for (const action of call.actions) if (names.includes(action.event.name)) this.offer(tally, action);
      return tally;
    }
    const shelves = names.flatMap((name) => this.shelvesFor(name, question));
    tally.expect(shelves.reduce((sum, { actions }) => sum + actions.length, 0));
    for (const shelf of shelves) {
      if (!tally.crowded) shelf.tallies = appended(shelf.tallies, tally);
      for (let at = 0; at < shelf.actions.length && !tally.crowded; at++) this.offer(tally, shelf.actions[at]!);
    }
    return tally;
  }

  private shelvesFor(name: string, question: Question): Shelf[] {
    const { rule, scope, of } = question;
    const shelves = this.namedOf(name);
    if (of === 'opaque') return [shelves.opaque];
    if (of === 'entity') return [shelves.having(entityArguments(question), scope)];
    const ties = rule.ties.filter(({ slot }) => slotValue(slot, scope) !== undefined);
    return ties.length > 0 ? shelves.tied(rule.arguments, ties, scope) : [shelves.having(rule.arguments, scope)];
  }

  private offer(tally: Tally, action: Action): void {
    const call = this.callOf(action.event.call_id);
    if (tally.spend(1) && this.put(tally, action, call)) call.judges = appended(call.judges, [tally, action]);
  }

  private rejudge(call: TracedCall): void {
    for (const [tally, action] of call.judges) this.put(tally, action, call);
  }

  private put(tally: Tally, action: Action, call: Call): boolean {
    const { turn } = action.event;
    const matters = turn !== undefined && tally.question.control.required.includes('turn_attribution');
    const kept = tally.put(action, call, matters && this.turns.has(turn));
    if (kept && matters) this.turn(turn, { touch: () => tally.put(action, call, true) });
    return kept;
  }

  private callOf(id: string): TracedCall {
    return obtain(this.calls, id, () => new TracedCall());
  }

  private namedOf(name: string): Shelves {
    return obtain(this.named, name, () => new Shelves());
  }
}
