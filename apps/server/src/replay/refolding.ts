import {
  type Changes,
  compileControl,
  Fold,
  type FoldSource,
  type RunCache,
  type Stored,
  type Watch,
} from '@readback/domain';
import type { Database, Sql, Transaction } from '@readback/platform';
import { Ledger } from '../ledger/ledger';
import { storeLinks } from '../provenance/store-links';
import { storeChanges } from '../views/store-changes';
import { viewSource } from '../views/view-source';
import { controlsOf, holdJob, type Job } from './job';
import { stageChecks } from './rebuilt-checks';
import type { Turn } from './turn';

/** Small enough that live requests in the same process get their turns. */
const STEP_ENTRIES = 2_000;
/** The version that a replay's own controls show. Recorded versions start at 1. */
const REPLACEMENT_VERSION = 0;

/** A source that also knows the watches of a step that is still being written. */
function withWatches(source: FoldSource, unwritten: Watch[]): FoldSource {
  return {
    ...source,
    async watches(refs) {
      const wanted = new Set(refs);
      return (await source.watches(refs)).concat(unwritten.filter(({ ref }) => wanted.has(ref)));
    },
  };
}

/** Starts a promise whose failure is reported where it is awaited, however much later. */
function begun<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** Folds the ledger into a job's view, step by step. After a failure, drop it: it may be ahead of what is stored. */
export class Refolding {
  private constructor(
    private readonly database: Database,
    private readonly job: Job,
    private readonly fold: Fold,
  ) {}

  static async open(database: Database, job: Job, cache: RunCache): Promise<Refolding> {
    const controls = controlsOf(job).map((control) => compileControl(control, REPLACEMENT_VERSION));
    return new Refolding(
      database,
      job,
      await Fold.open(viewSource(database, job.ws, job.view), job.size, cache, controls),
    );
  }

  get size(): number {
    return this.fold.next;
  }

  /** Commits steps until `size` entries are folded or the turn ends. One step is read and one written while one is folded. */
  async advance(size: number, turn: Turn): Promise<void> {
    const steps = this.steps(this.database, size);
    let writing = Promise.resolve();
    let unwritten: Watch[] = [];
    try {
      let reading = steps.next();
      for (let entries: Stored[] = []; ;) {
        if (entries.length === 0) {
          const step = await reading;
          if (step.done) break;
          [entries, reading] = [step.value, begun(steps.next())];
        }
        // A transaction, for the settings that keep each look-up on its index.
        const changes = await this.database.transaction((sql) =>
          this.fold.apply(entries, withWatches(this.source(sql), unwritten)),
        );
        await writing;
        writing = begun(this.database.transaction((transaction) => this.store(transaction, changes)));
        unwritten = changes.watches;
        entries = entries.slice(changes.entries.length);
        if (!(await turn.goesOn())) break;
      }
    } finally {
      await writing;
    }
  }

  /** Folds until `size` entries are, all inside the caller's transaction. */
  async advanceIn(transaction: Transaction, size: number): Promise<void> {
    for await (const entries of this.steps(transaction, size))
      for await (const changes of this.fold.applyAll(entries, this.source(transaction)))
        await this.store(transaction, changes);
  }

  private source(sql: Sql): FoldSource {
    return viewSource(sql, this.job.ws, this.job.view);
  }

  private async *steps(sql: Sql, size: number): AsyncGenerator<Stored[], void> {
    const ledger = new Ledger(sql, this.job.ws);
    for (let next = this.fold.next; next < size;) {
      const end = Math.min(next + STEP_ENTRIES, size);
      for await (const entries of ledger.range(next, end)) {
        if (entries.some(({ seq }) => seq !== next++)) throw new Error(`the ledger lacks the entry at seq ${next - 1}`);
        yield entries;
      }
      if (next < end) throw new Error(`the ledger lacks the entry at seq ${next}`);
    }
  }

  private async store(transaction: Transaction, changes: Changes): Promise<void> {
    const { entries } = changes;
    const { view, name } = this.job;
    // A step that a crash of the database forgets is only folded again.
    if (name !== null) await transaction.query('set local synchronous_commit = off');
    await holdJob(transaction, { view, size: entries[0]!.seq, compared: 0 });
    await storeChanges(transaction, view, changes);
    await storeLinks(transaction, view, entries);
    if (name === null) await stageChecks(transaction, view, changes.checks);
    await transaction.query('update views set size = $2 where id = $1', [view, entries.at(-1)!.seq + 1]);
  }
}
