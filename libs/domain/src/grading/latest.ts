import { LIMITS } from '@readback/contracts';
import type { Judged } from './judged';
import { Signal, type Watcher } from './signal';

/** The last matching call up to one place, shared by the claims that stand there. */
export class Latest implements Watcher {
  /** One action of each of the first few calls that are last. Several are a tie. */
  calls: Judged[] = [];
  readonly changed = new Signal();

  constructor(private readonly last: (watcher: Watcher) => Iterable<Judged>) {
    this.touch();
  }

  touch(): void {
    const byId = new Map<string, Judged>();
    for (const call of this.last(this)) {
      if (byId.size === LIMITS.witnesses) break;
      if (!byId.has(call.action.event.call_id)) byId.set(call.action.event.call_id, call);
    }
    const [before, after] = [this.calls, [...byId.values()]];
    this.calls = after;
    if (before.length !== after.length || before.some(({ action }, at) => action !== after[at]!.action))
      this.changed.fire();
  }
}
