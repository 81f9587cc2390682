import { LIMITS } from '@readback/contracts';
import type { Recorded } from '../ledger/recorded';
import { type Action, type Approval, Call, type Result } from './call';
import { keyOf, type Question } from './question';
import { type Shelf, Shelves } from './shelves';
import { obtain, Signals, type Watcher } from './signal';
import { Tally } from './tally';

class TracedCall extends Call {
  /** Who has judged which of its actions. */
  readonly judges: [Tally, Action][] = [];
  /** The tallies of claims that name this call. */
  readonly narrowed: Tally[] = [];
}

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

    for (const shelf of this.namedOf(action.event.name).add(action))
      for (const tally of shelf.tallies) this.offer(tally, action);
    for (const tally of call.narrowed)
      if (tally.question.rule.names.includes(action.event.name)) this.offer(tally, action);
  }

  addResult(result: Result): void {
    const call = this.callOf(result.event.call_id);
    call.results.push(result);
    if (!call.shared) this.rejudge(call);
  }

  addApproval(approval: Approval): void {
    const call = this.callOf(approval.event.call_id);
    call.approvals.push(approval);
    if (!call.shared) this.rejudge(call);
  }

  /** The first few actions of the question's names: of any, or of those that may be on its entity. */
  firstActions(question: Question, which: 'any' | 'entity', watcher: Watcher): Action[] {
    return question.rule.names.flatMap((name) => {
      const shelf = which === 'any' ? this.namedOf(name).all : this.shelfFor(name, { ...question, of: which });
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
    const tally = new Tally(question);
    const { names } = question.rule;
    if (callId !== undefined) {
      const call = this.callOf(callId);
      call.narrowed.push(tally);
      for (const action of call.actions) if (names.includes(action.event.name)) this.offer(tally, action);
      return tally;
    }
    for (const name of names) {
      const shelf = this.shelfFor(name, question);
      shelf.tallies.push(tally);
      for (const action of shelf.actions) this.offer(tally, action);
    }
    return tally;
  }

  private shelfFor(name: string, { rule, scope, of }: Question): Shelf {
    const shelves = this.namedOf(name);
    if (of === 'opaque') return shelves.opaque;
    return shelves.having(of === 'entity' ? rule.arguments.filter(({ ofEntity }) => ofEntity) : rule.arguments, scope);
  }

  private offer(tally: Tally, action: Action): void {
    const call = this.callOf(action.event.call_id);
    if (this.put(tally, action, call)) call.judges.push([tally, action]);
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
