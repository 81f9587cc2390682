import { LIMITS } from '@readback/contracts';
import type { Recorded } from '../ledger/recorded';
import { countBelow, PlaceSignal, Signal, Signals, type Watcher } from './signal';

export type Selection = Recorded<'selection'>;
/** The first selection of each entity. */
type Group = Map<string, Selection>;

/** The selections of one name in one run. */
export class Selections {
  private readonly all: Group = new Map();
  private readonly turnless: Group = new Map();
  private readonly turns: { turn: number; group: Group }[] = [];
  private readonly firstFew = new Signal();
  private readonly ofEntity = new Signals<string>();
  private readonly ofTurn = new PlaceSignal();

  add(selection: Selection): void {
    const { entity, turn } = selection.event;
    for (const group of [this.all, turn === undefined ? this.turnless : this.groupAt(turn)]) {
      if (group.has(entity)) continue;
      group.set(entity, selection);
      if (group !== this.all && group !== this.turnless) {
        this.ofTurn.fire({ turn });
        continue;
      }
      this.ofEntity.fire(entity);
      if (group.size <= LIMITS.witnesses) this.firstFew.fire();
    }
  }

  /** The first few entities' selections that apply at a turn. */
  applying(turn: number | undefined, watcher: Watcher): Selection[] {
    this.firstFew.watch(watcher);
    const found: Group = new Map();
    for (const group of this.groups(turn, watcher)) {
      for (const [entity, selection] of group) {
        if (found.size === LIMITS.witnesses) break;
        if (!found.has(entity)) found.set(entity, selection);
      }
    }
    return [...found.values()];
  }

  /** A selection of the entity that applies at the turn; without a turn, any selection of it. */
  of(entity: string, turn: number | undefined, watcher: Watcher): Selection | undefined {
    this.ofEntity.watch(entity, watcher);
    return this.groups(turn, watcher)
      .find((group) => group.has(entity))
      ?.get(entity);
  }

  private groups(turn: number | undefined, watcher: Watcher): Group[] {
    if (turn === undefined) return [this.all];
    this.ofTurn.watch(watcher, { turn });
    const latest = this.turns[countBelow(this.turns, turn + 1, (item) => item.turn) - 1];
    return latest ? [latest.group, this.turnless] : [this.turnless];
  }

  private groupAt(turn: number): Group {
    const at = countBelow(this.turns, turn, (item) => item.turn);
    if (this.turns[at]?.turn !== turn) this.turns.splice(at, 0, { turn, group: new Map() });
    return this.turns[at]!.group;
  }
}
