import { Catalog } from '../controls/catalog';
import type { Control } from '../controls/control';
import { obtain } from '../grading/signal';
import { is, ownRun, runOf, type Stored } from '../ledger/recorded';
import { ref, refsOf } from '../ledger/refs';
import { Batch } from './batch';
import type { Changes } from './changes';
import { outline } from './outline';
import { Run, RUN_TYPES } from './run';
import type { RunCache } from './run-cache';
import type { FoldSource } from './source';

/** Names what this code derives from a ledger. A change to any grade, claim or due check raises it, and views are rebuilt. */
export const FOLD_VERSION = 1;

const gradedRunOf = (entry: Stored): string | undefined => (RUN_TYPES.has(entry.event.type) ? runOf(entry) : undefined);

/**
 * Turns a workspace's entries into the changes of its views: live, in a replay and offline alike. It remembers only
 * what it could read again from its source. If its changes are not stored, or another fold has stored some, drop it.
 */
export class Fold {
  private prefix: string;

  private constructor(
    /** The seq that it expects next. */
    public next: number,
    private readonly catalog: Catalog,
    private watchesEvents: boolean,
    private readonly cache: RunCache,
  ) {
    this.prefix = cache.freshPrefix();
  }

  /** `replacements` grade in place of every recorded version of the controls with their ids. */
  static async open(source: FoldSource, next: number, cache: RunCache, replacements: Control[] = []): Promise<Fold> {
    const catalog = new Catalog(replacements);
    for (const definition of await source.definitions(next)) catalog.add(definition);
    return new Fold(next, catalog, await source.watchesEvents(), cache);
  }

  /** Folds the next entries, in parts whose changes are of bounded size. Store each part before asking for the next. */
  async *applyAll(entries: Stored[], source: FoldSource): AsyncGenerator<Changes> {
    const start = this.next;
    while (this.next - start < entries.length) yield await this.apply(entries.slice(this.next - start), source);
  }

  /**
   * Folds the first part of the next entries, which is all of them as a rule. It reads only entries before them, and
   * awaits `onLoaded` between its first reads and its main work, so that the caller can start a write that overlaps with that work.
   */
  async apply(entries: Stored[], source: FoldSource, onLoaded?: () => Promise<void>): Promise<Changes> {
    if (entries[0]?.seq !== this.next) throw new Error(`the fold expects seq ${this.next}, not ${entries[0]?.seq}`);
    const batch = new Batch(entries, source);
    const refs = entries.flatMap((entry) => this.watchable(entry));
    for (const watch of refs.length > 0 ? await source.watches(refs) : []) {
      obtain(batch.watchers, watch.ref, () => new Set<string>()).add(watch.run);
    }
    let runs = await this.load(batch, 0, source);
    await onLoaded?.();

    let [at, outdated] = [0, false];
    for (; at < entries.length && !batch.isFull; at++) {
      const entry = entries[at]!;
      if (is(entry, 'definition')) {
        outdated = this.catalog.add(entry) || outdated;
      } else if (outdated) {
        [this.prefix, outdated] = [this.cache.freshPrefix(), false];
        runs = await this.load(batch, at, source);
      }
      for (const run of this.deliver(batch, entry, runs)) {
        while (!batch.settle(run, entry)) await batch.teach([run], entry.seq);
      }
      this.watchesEvents ||= batch.watchesEvents;
    }

    if (outdated) this.prefix = this.cache.freshPrefix();
    else for (const run of runs.values()) this.remember(run);
    this.next += at;
    return batch.result(at);
  }

  private remember(run: Run): void {
    // A run that came whole seldom goes on. Reading the few that do costs less than keeping them all.
    if (run.isNew && run.rests) return;
    run.isNew = false;
    this.cache.keep(this.prefix + run.key, run);
  }

  private watchable(entry: Stored): readonly string[] {
    const refs = entry.event.type === 'ack' || entry.event.type === 'artifact' ? refsOf(entry) : [];
    return this.watchesEvents ? [ref.event(entry.id), ...refs] : refs;
  }

  /** Hands an entry to its own run and to those that watch it. */
  private deliver(batch: Batch, entry: Stored, runs: Map<string, Run>): Run[] {
    const key = gradedRunOf(entry);
    const own =
      key !== undefined
        ? runs.get(key)
        : entry.event.type === 'claim'
          ? new Run(ownRun(entry.id), this.catalog)
          : undefined;
    const touched = own ? [own] : [];
    if (own) batch.add(own, entry);
    if (batch.watchers.size === 0) return touched;
    for (const name of this.watchable(entry)) {
      for (const watcher of batch.watchers.get(name) ?? []) {
        const run = runs.get(watcher)!;
        run.hear(name, outline(entry));
        touched.push(run);
      }
    }
    return touched;
  }

  /** The runs that the batch's entries from `at` on can affect, as they stand before that entry. */
  private async load(batch: Batch, at: number, source: FoldSource): Promise<Map<string, Run>> {
    const runs = new Map<string, Run>();
    const unread = new Map<string, Run>();
    const need = (key: string | undefined) => {
      if (key === undefined || runs.has(key)) return;
      const cached = this.cache.get(this.prefix + key);
      const run = cached ?? new Run(key, this.catalog);
      runs.set(key, run);
      if (!cached) unread.set(key, run);
    };
    for (const entry of batch.entries.slice(at)) need(gradedRunOf(entry));
    for (const watchers of batch.watchers.values()) watchers.forEach(need);
    if (unread.size === 0) return runs;

    const take = (entries: Stored[]) => {
      for (const entry of entries) {
        const run = unread.get(gradedRunOf(entry) ?? '');
        if (!run) continue;
        run.add(entry);
        run.isNew = false;
      }
    };
    for await (const entries of source.runs([...unread.keys()], batch.start)) take(entries);
    take(batch.entries.slice(0, at));
    for (let open = [...unread.values()]; (open = open.filter((run) => !batch.settle(run))).length > 0;) {
      await batch.teach(open, batch.start + at - 1);
    }
    return runs;
  }
}
