import { obtain } from '../grading/signal';
import { is, type Recorded, runOf, type Stored } from '../ledger/recorded';
import { eventIdOf, ref, refsOf } from '../ledger/refs';
import type { Watch } from './changes';
import { RUN_TYPES } from './run';
import type { FoldSource } from './source';

/** A FoldSource over entries held in memory, for grading without a database. */
export class MemorySource implements FoldSource {
  private readonly defined: Recorded<'definition'>[] = [];
  private readonly byRun = new Map<string, Stored[]>();
  private readonly byRef = new Map<string, Stored[]>();
  private readonly watchers = new Map<string, Set<string>>();

  /** Keeps entries that were folded, and the watches that came of them. */
  add(entries: Stored[], watches: Watch[]): void {
    for (const entry of entries) {
      const run = RUN_TYPES.has(entry.event.type) ? runOf(entry) : undefined;
      if (run !== undefined) obtain(this.byRun, run, () => []).push(entry);
      for (const name of [ref.event(entry.id), ...refsOf(entry)]) obtain(this.byRef, name, () => []).push(entry);
      if (is(entry, 'definition')) this.defined.push(entry);
    }
    for (const watch of watches) obtain(this.watchers, watch.ref, () => new Set<string>()).add(watch.run);
  }

  definitions(before: number) {
    return Promise.resolve(this.defined.filter(({ seq }) => seq < before));
  }

  runs(runs: string[], before: number) {
    return this.under(this.byRun, runs, before);
  }

  referring(refs: string[], before: number) {
    return this.under(this.byRef, refs, before);
  }

  watches(refs: string[]) {
    return Promise.resolve(
      refs.flatMap((name) => [...(this.watchers.get(name) ?? [])].map((run) => ({ ref: name, run }))),
    );
  }

  watchesEvents() {
    return Promise.resolve([...this.watchers.keys()].some((name) => eventIdOf(name) !== undefined));
  }

  private async *under(index: Map<string, Stored[]>, keys: string[], before: number): AsyncIterable<Stored[]> {
    const entries = new Set(keys.flatMap((key) => index.get(key) ?? []));
    yield await Promise.resolve([...entries].filter(({ seq }) => seq < before).sort((a, b) => a.seq - b.seq));
  }
}
