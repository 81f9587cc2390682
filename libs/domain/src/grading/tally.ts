import { LIMITS } from '@readback/contracts';
import { MISFITS } from '../controls/judge-call';
import type { Action, Call } from './call';
import { judge, type Judged, type Trait, type Value, type Variable } from './judged';
import { Latest } from './latest';
import type { Question } from './question';
import { countBelow, EMPTY, obtain, type Place, PlaceSignal, Signal, type Watcher } from './signal';
import { Timeline } from './timeline';

const NONE: readonly Judged[] = [];
/** A call that matches is kept, so it counts as this many comparisons more. */
const MATCH_COST = 7;
const FITS = ['match', ...MISFITS] as const;
const seqOf = (judged: Judged) => judged.action.seq;

/**
 * The calls that bear on one question, sorted by trait and kept current one call at a time. A grade reads only the
 * first few calls of each trait, so claims are woken only when those change, and a long run costs no more per event.
 */
export class Tally {
  /** The matching call with the lowest turn. */
  earliest?: Judged;
  readonly changed = new Signal();
  /** It has more calls to judge than its allowance covers, and so says nothing of any. */
  crowded = false;
  private readonly traits = new Map<Trait, Judged[]>();
  private values?: Map<Variable, Map<string, number>>;
  private matched?: PlaceSignal;
  private lasts?: Map<string, Latest>;
  private timeline?: Timeline;
  private grown?: Signal;

  constructor(
    readonly question: Question,
    private allowance?: number,
  ) {}

  /** Gives up at once if it could not compare so many calls. */
  expect(calls: number): void {
    if (this.allowance !== undefined && calls > this.allowance) this.spend(calls);
  }

  /** False once the allowance is spent. */
  spend(comparisons: number): boolean {
    if (this.allowance === undefined || (this.allowance -= comparisons) >= 0) return true;
    this.crowded = true;
    this.traits.clear();
    this.values = this.matched = this.lasts = this.timeline = this.earliest = undefined;
    this.changed.fire();
    return false;
  }

  /** Judges an action for the first time, or again because its call has changed. False if it can never matter. */
  put(action: Action, call: Call, turnRecorded: boolean): boolean {
    if (this.crowded) return false;
    const before = this.find(action);
    const after = judge(this.question, action, call, turnRecorded, before?.fit);
    const { kind } = after.fit;
    const crowdedOut = (this.traits.get(kind)?.[LIMITS.witnesses - 1]?.action.seq ?? Infinity) < action.seq;
    if (!before && kind !== 'match' && this.question.of !== 'entity' && crowdedOut) return false;
    if (!before && kind === 'match' && !this.spend(MATCH_COST)) return false;
    let visible = false;

    for (const trait of before?.traits ?? [])
      if (!after.traits.includes(trait)) visible = this.place(trait, before!, 'remove') || visible;
    for (const trait of after.traits)
      visible = this.place(trait, after, before?.traits.includes(trait) ? 'replace' : 'insert') || visible;
    for (const value of after.values) visible = this.count(value, 1) || visible;
    for (const value of before?.values ?? []) visible = this.count(value, -1) || visible;

    if (!before && after.fit.kind === 'match') {
      this.timeline?.add(after);
      this.matched?.fire(after);
      this.grown?.fire();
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
    const create = () =>
      new Latest((own) => {
        const calls = this.matching(own, place);
        return (this.timeline ??= new Timeline(calls)).lastUpTo(place);
      });
    const latest = obtain((this.lasts ??= new Map<string, Latest>()), `${place.turn} ${place.at}`, create);
    latest.changed.watch(watcher);
    return latest.calls;
  }

  /** Whether a matching call was recorded after `seq`. */
  grewAfter(seq: number, watcher: Watcher): boolean {
    if ((this.traits.get('match')?.at(-1)?.action.seq ?? -1) > seq) return true;
    (this.grown ??= new Signal()).watch(watcher);
    return false;
  }

  private find(action: Action): Judged | undefined {
    for (const fit of FITS) {
      const list = this.traits.get(fit);
      const found = list?.[countBelow(list, action.seq, seqOf)];
      if (found?.action === action) return found;
    }
    return undefined;
  }

  /** True if a grade could see the change. */
  private place(trait: Trait, judged: Judged, how: 'insert' | 'replace' | 'remove'): boolean {
    const list: Judged[] = this.traits.get(trait) ?? EMPTY;
    const at = countBelow(list, judged.action.seq, seqOf);
    if (list.length === 0) this.traits.set(trait, [judged]);
    else if (how === 'remove' && list.length === 1) this.traits.delete(trait);
    else if (how === 'remove') list.splice(at, 1);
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
