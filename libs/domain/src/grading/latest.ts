import { LIMITS } from '@readback/contracts';
import type { Judged } from './judged';
import { isAfter, type Place, Signal, type Watcher } from './signal';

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

/** The last matching call up to one place, shared by the claims that stand there. */
export class Latest implements Watcher {
  /** One action of each of the first few calls that are last. Several are a tie. */
  calls: Judged[] = [];
  readonly changed = new Signal();

  constructor(
    private readonly place: Place,
    private readonly matching: (watcher: Watcher, place: Place) => readonly Judged[],
  ) {
    this.touch();
  }

  touch(): void {
    const byId = new Map<string, Judged>();
    for (const call of lastOf(this.matching(this, this.place), this.place)) {
      if (byId.size === LIMITS.witnesses) break;
      if (!byId.has(call.action.event.call_id)) byId.set(call.action.event.call_id, call);
    }
    const [before, after] = [this.calls, [...byId.values()]];
    this.calls = after;
    if (before.length !== after.length || before.some(({ action }, at) => action !== after[at]!.action))
      this.changed.fire();
  }
}
