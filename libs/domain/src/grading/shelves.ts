import { isObject, type Json, LIMITS } from '@readback/contracts';
import type { ArgumentRule, Tie } from '../controls/control';
import { scalarKey } from '../controls/match';
import { valueAt } from '../controls/paths';
import { type Scope, slotValue } from '../controls/template';
import type { Action } from './call';
import { appended, EMPTY, obtain, Signal } from './signal';
import type { Tally } from './tally';

/** Some actions, and the tallies that must judge each one that joins them. */
export class Shelf {
  actions: Action[] = EMPTY;
  tallies: Tally[] = EMPTY;
  /** Fires as each of the first few actions joins. */
  readonly firstFew = new Signal();

  add(action: Action): Shelf {
    this.actions = appended(this.actions, action);
    if (this.actions.length <= LIMITS.witnesses) this.firstFew.fire();
    return this;
  }
}

interface Index {
  rules: ArgumentRule[];
  ties: Tie[];
  shelves: Map<string, Shelf>;
}

/** Equal values have equal keys. Lists and objects all share one. */
const keyOf = (values: (Json | undefined)[]): string => values.map((value) => scalarKey(value) ?? '').join('\0');

/** Ends the key of the calls that lack a tied argument, of which an `assert` may be neither true nor false. */
const LACKING = '\x01';

function shelve({ rules, ties, shelves }: Index, action: Action): Shelf {
  const valueOf = ({ path }: ArgumentRule | Tie) => valueAt(action.event.arguments, path);
  let key = keyOf(rules.map(valueOf));
  if (ties.length > 0) {
    const tied = ties.map(valueOf);
    key += tied.includes(undefined) ? LACKING : `\0${keyOf(tied)}`;
  }
  return obtain(shelves, key, () => new Shelf()).add(action);
}

/** Where a control names no argument, a call may meet its `assert` whatever its arguments are. */
const belongs = ({ rules }: Index, { event }: Action) => rules.length === 0 || isObject(event.arguments);
const same = <T>(a: T[], b: T[]) => a.length === b.length && a.every((item, at) => item === b[at]);

/** The actions of one name in one run, by the values of the arguments that claims ask about. */
export class Shelves {
  readonly all = new Shelf();
  /** Those whose arguments were not recorded as an object. */
  readonly opaque = new Shelf();
  private readonly indexes: Index[] = [];

  /** Gives the shelves that the action has joined. */
  add(action: Action): Shelf[] {
    const joined = [this.all.add(action)];
    if (!isObject(action.event.arguments)) joined.push(this.opaque.add(action));
    for (const index of this.indexes) if (belongs(index, action)) joined.push(shelve(index, action));
    return joined;
  }

  /** The actions that may have these arguments. If a template has no value, none does. */
  having(rules: ArgumentRule[], scope: Scope): Shelf {
    return rules.length === 0 ? this.all : this.shelf(rules, EMPTY, scope, '');
  }

  /** Of those, the actions for which the ties are not known to be false. */
  tied(rules: ArgumentRule[], ties: Tie[], scope: Scope): Shelf[] {
    const equal = `\0${keyOf(ties.map(({ slot }) => slotValue(slot, scope)))}`;
    return [equal, LACKING].map((ending) => this.shelf(rules, ties, scope, ending));
  }

  private shelf(rules: ArgumentRule[], ties: Tie[], scope: Scope, ending: string): Shelf {
    const values = rules.map(({ value }) => value.fill(scope));
    if (values.includes(undefined)) return new Shelf();
    let index = this.indexes.find((known) => same(known.rules, rules) && same(known.ties, ties));
    if (!index) {
      this.indexes.push((index = { rules, ties, shelves: new Map() }));
      for (const action of this.all.actions) if (belongs(index, action)) shelve(index, action);
    }
    return obtain(index.shelves, keyOf(values) + ending, () => new Shelf());
  }
}
