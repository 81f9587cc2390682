export interface Watcher {
  /** Something that it read has changed. */
  touch(): void;
}

/** Tells its watchers once, then forgets them: a claim watches anew each time it is graded. */
export class Signal {
  // Most have one watcher, and a Set takes 200 bytes.
  private first?: Watcher;
  private others?: Set<Watcher>;

  watch(watcher: Watcher): void {
    if ((this.first ??= watcher) !== watcher) (this.others ??= new Set()).add(watcher);
  }

  fire(): void {
    const { first, others } = this;
    this.first = this.others = undefined;
    first?.touch();
    if (others) for (const watcher of others) watcher.touch();
  }
}

/** One Signal for each key that somebody watches. */
export class Signals<K> {
  private signals?: Map<K, Signal>;

  watch(key: K, watcher: Watcher): void {
    obtain((this.signals ??= new Map<K, Signal>()), key, () => new Signal()).watch(watcher);
  }

  fire(key: K): void {
    this.signals?.get(key)?.fire();
  }
}

/** Where something stands in a run: by turn, then by the time that it gives. */
export interface Place {
  turn?: number;
  at?: number;
}

export function isAfter(a: Place, b: Place): boolean {
  if (a.turn !== undefined && b.turn !== undefined && a.turn !== b.turn) return a.turn > b.turn;
  return a.at !== undefined && b.at !== undefined && a.at > b.at;
}

/** A Signal for watchers to whom nothing after their own place matters. A run that arrives in order wakes nobody. */
export class PlaceSignal {
  private readonly watchers = new Map<Watcher, Place>();
  private lastTurn = -Infinity;
  private lastAt = -Infinity;
  private anyTurn = false;

  /** A watcher that gives several places hears of all up to the last. */
  watch(watcher: Watcher, place: Place): void {
    const known = this.watchers.get(watcher) ?? place;
    const last = (a?: number, b?: number) => (a === undefined || b === undefined ? undefined : Math.max(a, b));
    this.watchers.set(watcher, { turn: last(known.turn, place.turn), at: last(known.at, place.at) });
    this.lastTurn = Math.max(this.lastTurn, place.turn ?? Infinity);
    this.lastAt = Math.max(this.lastAt, place.at ?? Infinity);
    this.anyTurn ||= place.turn !== undefined;
  }

  fire(place: Place): void {
    const byTurn = place.turn !== undefined && this.anyTurn;
    if (byTurn ? place.turn! > this.lastTurn : (place.at ?? -Infinity) > this.lastAt) return;
    for (const [watcher, own] of this.watchers) if (!isAfter(place, own)) watcher.touch();
  }
}

export function obtain<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

/** Stands for every list that `appended` has not been given an item for. */
export const EMPTY: never[] = [];

/** A list with one more item. Most stay at one, and `push` would give each room for seventeen. */
export function appended<T>(list: T[], item: T): T[] {
  if (list.length === 0) return [item];
  list.push(item);
  return list;
}

/** How many items of an ascending list rank below `rank`. */
export function countBelow<T>(list: T[], rank: number, rankOf: (item: T) => number): number {
  let low = 0;
  for (let high = list.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (rankOf(list[middle]!) < rank) low = middle + 1;
    else high = middle;
  }
  return low;
}
