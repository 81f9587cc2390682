import { isObject, type Json, LIMITS } from '@readback/contracts';
import type { ArgumentRule } from '../controls/control';
import { scalarKey } from '../controls/match';
import { valueAt } from '../controls/paths';
import type { Scope } from '../controls/template';
import type { Action } from './call';
import { obtain, Signal } from './signal';
import type { Tally } from './tally';

/** Some actions, and the tallies that must judge each one that joins them. */
export class Shelf {
  readonly actions: Action[] = [];
  readonly tallies: Tally[] = [];
  /** Fires as each of the first few actions joins. */
  readonly firstFew = new Signal();

  add(action: Action): Shelf {
    if (this.actions.push(action) <= LIMITS.witnesses) this.firstFew.fire();
    return this;
  }
}

interface Index {
  rules: ArgumentRule[];
  shelves: Map<string, Shelf>;
}

/** Equal values have equal keys. Lists and objects all share one. */
const keyOf = (values: (Json | undefined)[]): string => values.map((value) => scalarKey(value) ?? '').join('\0');

const shelve = ({ rules, shelves }: Index, action: Action): Shelf =>
  obtain(shelves, keyOf(rules.map(({ path }) => valueAt(action.event.arguments, path))), () => new Shelf()).add(action);

/** The actions of one name in one run, by the values of the arguments that claims ask about. */
export class Shelves {
  readonly all = new Shelf();
  /** Those whose arguments were not recorded as an object. */
  readonly opaque = new Shelf();
  private readonly indexes: Index[] = [];

  /** Gives the shelves that the action has joined. */
  add(action: Action): Shelf[] {
    const others = isObject(action.event.arguments)
      ? this.indexes.map((index) => shelve(index, action))
      : [this.opaque.add(action)];
    return [this.all.add(action), ...others];
  }

  /** The actions that may have these arguments. If a template has no value, none does. */
  having(rules: ArgumentRule[], scope: Scope): Shelf {
    if (rules.length === 0) return this.all;
    const values = rules.map(({ value }) => value.fill(scope));
    if (values.includes(undefined)) return new Shelf();
    let index = this.indexes.find(
      (known) => known.rules.length === rules.length && known.rules.every((rule, at) => rule === rules[at]),
    );
    if (!index) {
      this.indexes.push((index = { rules, shelves: new Map() }));
      for (const action of this.all.actions) if (isObject(action.event.arguments)) shelve(index, action);
    }
    return obtain(index.shelves, keyOf(values), () => new Shelf());
  }
}
