import type { Judged } from './judged';
import { countBelow, isAfter, type Place } from './signal';

/** The calls, not after `place`, that no other such call is after. */
function lastOf(calls: readonly Judged[], place: Place): Judged[] {
  const eligible = calls.filter((call) => !isAfter(call, place));
  // A call that any call is after has one of these three after it.
  let lastTurn: Judged | undefined, lastTurnless: Judged | undefined, lastTime: Judged | undefined;
  const later = (a: Judged, b?: Judged) => !b || (a.at ?? -Infinity) > (b.at ?? -Infinity);
  for (const call of eligible) {
    if (later(call, lastTime)) lastTime = call;
    if (call.turn === undefined) lastTurnless = later(call, lastTurnless) ? call : lastTurnless;
    else if (!lastTurn || call.turn > lastTurn.turn! || (call.turn === lastTurn.turn && later(call, lastTurn)))
      lastTurn = call;
  }
  const rivals = [lastTurn, lastTurnless, lastTime].filter((call) => call !== undefined);
  const last = eligible.filter((call) => !rivals.some((rival) => isAfter(rival, call)));
  // Turns and times that disagree leave no call last.
  return last.length > 0 ? last : rivals;
}

const bySeq = (a: Judged, b: Judged) => a.action.seq - b.action.seq;
const alike = (a: Place, b: Place) =>
  (a.turn === undefined) === (b.turn === undefined) && (a.at === undefined) === (b.at === undefined);

/** How many calls come before the first for which `past` holds, as it must for all that follow. */
const countUntil = (calls: Judged[], past: (call: Judged) => boolean) =>
  countBelow(calls, 1, (call) => Number(past(call)));

/** Matching calls, kept so that the last one before a place is found without a look at each. */
export class Timeline {
  /** In order of place, then of seq, while they are `ordered`; from then on, of seq. */
  private readonly calls: Judged[] = [];
  /** Each call gives the same of turn and time, and the times never go back as the turns go on. */
  private ordered = true;

  constructor(calls: readonly Judged[]) {
    for (const call of calls) this.add(call);
  }

  add(call: Judged): void {
    const { calls } = this;
    if (this.ordered) {
      const at = countUntil(
        calls,
        (other) => isAfter(other, call) || (!isAfter(call, other) && bySeq(other, call) > 0),
      );
      const goesBack = isAfter({ at: calls[at - 1]?.at }, call) || isAfter(call, { at: calls[at]?.at });
      this.ordered = alike(call, calls[0] ?? call) && !goesBack;
      if (this.ordered) return void calls.splice(at, 0, call);
      calls.sort(bySeq);
    }
    calls.splice(
      countUntil(calls, (other) => bySeq(other, call) > 0),
      0,
      call,
    );
  }

  /** The calls, not after `place`, that no other such call is after, in seq order. */
  *lastUpTo(place: Place): Generator<Judged> {
    const { calls } = this;
    if (!this.ordered) return yield* lastOf(calls, place);
    const end = countUntil(calls, (call) => isAfter(call, place));
    if (end === 0) return;
    for (let at = countUntil(calls, (call) => !isAfter(calls[end - 1]!, call)); at < end; at++) yield calls[at]!;
  }
}
