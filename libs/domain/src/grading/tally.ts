import { LIMITS } from '@readback/contracts';
import type { Action, Call } from './call';
import { judge, type Judged, type Trait, type Value, type Variable } from './judged';
import { Latest } from './latest';
import type { Question } from './question';
import { countBelow, obtain, type Place, PlaceSignal, Signal, type Watcher } from './signal';

const NONE: readonly Judged[] = [];
const seqOf = (judged: Judged) => judged.action.seq;

/**
 * The calls that bear on one question, sorted by trait and kept current one call at a time. A grade reads only the
 * first few calls of each trait, so claims are woken only when those change, and a long run costs no more per event.
 */
export class Tally {
  /** The matching call with the lowest turn. */
  earliest?: Judged;
  readonly changed = new Signal();
  private readonly judged = new Map<number, Judged>();
  private readonly traits = new Map<Trait, Judged[]>();
  private values?: Map<Variable, Map<string, number>>;
  private matched?: PlaceSignal;
  private lasts?: Map<string, Latest>;

  constructor(readonly question: Question) {}

  /** Judges an action for the first time, or again because its call has changed. False if it can never matter. */
  put(action: Action, call: Call, turnRecorded: boolean): boolean {
    const before = this.judged.get(action.seq);
    const after = judge(this.question, action, call, turnRecorded, before?.fit);
    const { kind } = after.fit;
    const crowdedOut = (this.traits.get(kind)?.[LIMITS.witnesses - 1]?.action.seq ?? Infinity) < action.seq;
    if (!before && kind !== 'match' && this.question.of !== 'entity' && crowdedOut) return false;
    this.judged.set(action.seq, after);
    let visible = false;

    for (const trait of before?.traits ?? [])
      if (!after.traits.includes(trait)) visible = this.place(trait, before!, 'remove') || visible;
    for (const trait of after.traits)
      visible = this.place(trait, after, before?.traits.includes(trait) ? 'replace' : 'insert') || visible;
    for (const value of after.values) visible = this.count(value, 1) || visible;
    for (const value of before?.values ?? []) visible = this.count(value, -1) || visible;

    if (!before && after.fit.kind === 'match') {
      this.matched?.fire(after);
      const { turn = Infinity } = after;
      const { turn: lowest = Infinity } = this.earliest ?? {};
      if (turn < lowest || (this.earliest && turn === lowest && action.seq < seqOf(this.earliest)))
        [this.earliest, visible] = [after, true];
    }
    if (visible) this.changed.fire();
    return true;
  }

  has(trait: Trait): boolean {
    return Boolean(this.traits.get(trait)?.length);
  }

  /** The first few calls with a trait, in seq order. */
  first(trait: Trait): readonly Judged[] {
    return this.traits.get(trait)?.slice(0, LIMITS.witnesses) ?? NONE;
  }

  /** The value that calls give a variable: none, the one they agree on, or `differ`. */
  value(trait: Variable): Value | 'differ' | undefined {
    if ((this.values?.get(trait)?.size ?? 0) > 1) return 'differ';
    return this.traits.get(trait)?.[0]?.values.find((value) => value.trait === trait);
  }

  /** Every matching call. The watcher hears of each new one that is not after `place`. */
  matching(watcher: Watcher, place: Place = {}): readonly Judged[] {
    (this.matched ??= new PlaceSignal()).watch(watcher, place);
    return this.traits.get('match') ?? NONE;
  }

  /** The last matching call that is not after `place`. Several are a tie. */
  latest(place: Place, watcher: Watcher): Judged[] {
    const create = () => new Latest(place, (own, until) => this.matching(own, until));
    const latest = obtain((this.lasts ??= new Map<string, Latest>()), `${place.turn} ${place.at}`, create);
    latest.changed.watch(watcher);
    return latest.calls;
  }

  /** True if a grade could see the change. */
  private place(trait: Trait, judged: Judged, how: 'insert' | 'replace' | 'remove'): boolean {
    const list = obtain(this.traits, trait, () => []);
    const at = countBelow(list, judged.action.seq, seqOf);
    if (how === 'remove') list.splice(at, 1);
    else if (how === 'replace' || at === list.length) list[at] = judged;
    else list.splice(at, 0, judged);
    return at < LIMITS.witnesses && !(trait === 'awaiting' && this.has('confirmed'));
  }

  private count({ trait, key }: Value, step: number): boolean {
    const counts = obtain(
      (this.values ??= new Map<Variable, Map<string, number>>()),
      trait,
      () => new Map<string, number>(),
    );
    const differed = counts.size > 1;
    const count = (counts.get(key) ?? 0) + step;
    if (count === 0) counts.delete(key);
    else counts.set(key, count);
    return differed !== counts.size > 1;
  }
}
