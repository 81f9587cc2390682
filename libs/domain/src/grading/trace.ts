import { isObject, LIMITS } from '@readback/contracts';
import { canonical } from '@readback/proof';
import { scalarKey } from '../controls/match';
import { type Path, valueAt } from '../controls/paths';
import type { Recorded } from '../ledger/recorded';
import { type Action, type Approval, Call, type Result } from './call';
import type { Question } from './judged';
import { obtain, Signal, Signals, type Watcher } from './signal';
import { Tally } from './tally';

/** Some actions, and the tallies that must judge each one that joins them. */
interface Shelf {
  actions: Action[];
  tallies: Tally[];
}

/** The actions of one name. */
interface Named extends Shelf {
  /** The first few whose arguments were not recorded. */
  opaque: Action[];
  firstFew: Signal;
  /** For each argument that a control ties to the entity, the actions by their value there. */
  indexes: { path: Path; shelves: Map<string, Shelf> }[];
}

class TracedCall extends Call {
  /** Who has judged which of its actions. */
  readonly judges: [Tally, Action][] = [];
  /** The tallies of claims that name this call. */
  readonly narrowed: Tally[] = [];
}

const emptyShelf = (): Shelf => ({ actions: [], tallies: [] });

function shelve({ path, shelves }: Named['indexes'][number], action: Action): Shelf | undefined {
  const key = scalarKey(valueAt(action.event.arguments, path));
  const shelf = key === undefined ? undefined : obtain(shelves, key, emptyShelf);
  shelf?.actions.push(action);
  return shelf;
}

/** The turns and calls of one run from publishers of one authority, indexed so that an event finds whom it affects. */
export class Trace {
  private readonly turns = new Map<number | undefined, Recorded<'turn'>>();
  private readonly turnSignals = new Signals<number | undefined>();
  private readonly calls = new Map<string, TracedCall>();
  private readonly named = new Map<string, Named>();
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

    const named = this.namedOf(action.event.name);
    named.actions.push(action);
    const opaque = !isObject(action.event.arguments) && named.opaque.length < LIMITS.witnesses;
    if (opaque) named.opaque.push(action);
    if (opaque || named.actions.length <= LIMITS.witnesses) named.firstFew.fire();

    for (const tally of named.tallies) this.offer(tally, action);
    for (const index of named.indexes)
      for (const tally of shelve(index, action)?.tallies ?? []) this.offer(tally, action);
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

  /** The first few actions with these names, and the first few of them whose arguments were not recorded. */
  actions(names: string[], watcher: Watcher): { any: Action[]; opaque: Action[] } {
    const lists = names.map((name) => this.namedOf(name));
    for (const named of lists) named.firstFew.watch(watcher);
    return {
      any: lists.flatMap((named) => named.actions.slice(0, LIMITS.witnesses)),
      opaque: lists.flatMap((named) => named.opaque),
    };
  }

  /** The calls that bear on a question: the one with `callId`, or else all that may be on its entity. */
  tally(question: Question, callId: string | undefined, watcher: Watcher): Tally {
    const { control, scope } = question;
    const key =
      JSON.stringify([control.id, control.version, callId, scope.entity, scope.selected]) +
      (scope.params ? canonical(scope.params) : '');
    const tally = obtain(this.tallies, key, () => this.open(question, callId));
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
      const shelf = this.shelfFor(this.namedOf(name), question);
      shelf.tallies.push(tally);
      for (const action of shelf.actions) this.offer(tally, action);
    }
    return tally;
  }

  private shelfFor(named: Named, { rule, scope }: Question): Shelf {
    for (const { path, value, ofEntity } of rule.arguments) {
      if (!ofEntity) continue;
      const expected = value.fill(scope);
      // Without its entity a question matches nothing.
      if (expected === undefined) return emptyShelf();
      const key = scalarKey(expected);
      if (key === undefined) continue;
      let index = named.indexes.find((known) => known.path === path);
      if (!index) {
        named.indexes.push((index = { path, shelves: new Map() }));
        for (const action of named.actions) shelve(index, action);
      }
      return obtain(index.shelves, key, emptyShelf);
    }
    return named;
  }

  private offer(tally: Tally, action: Action): void {
    const call = this.callOf(action.event.call_id);
    call.judges.push([tally, action]);
    this.put(tally, action, call);
  }

  private rejudge(call: TracedCall): void {
    for (const [tally, action] of call.judges) this.put(tally, action, call);
  }

  private put(tally: Tally, action: Action, call: Call): void {
    const { turn } = action.event;
    const matters = turn !== undefined && tally.question.control.required.includes('turn_attribution');
    tally.put(action, call, matters && this.turn(turn, { touch: () => tally.put(action, call, true) }) !== undefined);
  }

  private callOf(id: string): TracedCall {
    return obtain(this.calls, id, () => new TracedCall());
  }

  private namedOf(name: string): Named {
    return obtain(this.named, name, () => ({
      actions: [],
      tallies: [],
      opaque: [],
      firstFew: new Signal(),
      indexes: [],
    }));
  }
}
