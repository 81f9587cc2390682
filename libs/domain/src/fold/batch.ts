import { sha256 } from '@readback/proof';
import type { DueCheck } from '../grading/grade';
import { gradeClaim } from '../grading/grade-claim';
import { obtain } from '../grading/signal';
import type { Recorded, Stored } from '../ledger/recorded';
import { eventIdOf, providerOf, ref, refsOf, sourceRef } from '../ledger/refs';
import type { Changes, CheckChange } from './changes';
import { outline } from './outline';
import type { Run } from './run';
import type { FoldSource } from './source';
import { Tracked } from './tracked';

/** Hashing a grade takes time, and saves memory only where many are kept. */
const LONG_RUN_BYTES = 1024 * 1024;

/** One entry can make thousands of claims, so a batch ends early once it holds this many grades. */
const MAX_GRADES = 10_000;

/** Whether a JSON object is the one that was kept, as it is or as its hash. */
const isSame = (kept: string | undefined, text: string | undefined) =>
  kept === (kept && text && !kept.startsWith('{') ? sha256(text) : text);

/** Grades the claims that one list of entries touches, and collects the changes. */
export class Batch {
  /** The runs that watch each ref that an entry of this batch answers to, or that a claim has just looked up. */
  readonly watchers = new Map<string, Set<string>>();
  watchesEvents = false;
  private readonly changes: Omit<Changes, 'entries' | 'checks'> = { claims: [], grades: [], watches: [] };
  private readonly checks = new Map<string, CheckChange>();
  /** By ref: the entries before this batch, as far as they were asked for, and the entries of this batch. */
  private readonly earlier = new Map<string, Recorded[]>();
  private own?: Map<string, Recorded[]>;

  constructor(
    readonly entries: Stored[],
    private readonly source: FoldSource,
  ) {}

  get start(): number {
    return this.entries[0]!.seq;
  }

  get isFull(): boolean {
    return this.changes.grades.length >= MAX_GRADES;
  }

  /** `folded` is how many of the entries were. */
  result(folded: number): Changes {
    return { ...this.changes, entries: this.entries.slice(0, folded), checks: [...this.checks.values()] };
  }

  add(run: Run, entry: Stored): void {
    for (const subject of run.add(entry)) {
      this.changes.claims.push(subject);
      // A claim that the run does not keep is graded this once.
      if (!run.claims.has(subject.id)) new Tracked(subject, run).touch();
    }
  }

  /**
   * Grades the run's touched claims as of an entry. Without `at` it only recovers the grades that the view has already.
   * False if some claim looked up a ref that the run does not know: call `teach`, then this again.
   */
  settle(run: Run, at?: Recorded): boolean {
    const keep = run.bytes > LONG_RUN_BYTES ? sha256 : String;
    for (const claim of run.dirty) {
      const { grade, due } = gradeClaim(claim.subject, claim);
      if (run.unknown) continue;
      run.dirty.delete(claim);
      const text = JSON.stringify(grade);
      if (at && !isSame(claim.gradeText, text))
        this.changes.grades.push({ subject: claim.subject, seq: at.seq, recordedAt: at.recordedAt, grade, text });
      claim.gradeText = keep(text);
      run.rests = grade.settled && due.size === 0;
      if (due.size > 0 || claim.dueTexts) this.schedule(claim, due, keep, at !== undefined);
    }
    if (run.unknown) return false;
    run.releaseIfFull();
    return true;
  }

  /** Tells runs the entries, up to `seq`, that answer to the refs which they lack. */
  async teach(runs: Run[], seq: number): Promise<void> {
    const wanted = runs.flatMap((run) => [...run.unknown!]);
    await this.fetch(wanted.filter((name) => !this.earlier.has(name)));
    for (const run of runs) {
      for (const name of run.unknown!) {
        const entries = [...this.earlier.get(name)!, ...this.ownWith(name).filter((entry) => entry.seq <= seq)];
        run.learn(name, entries);
        const byId = eventIdOf(name) !== undefined;
        if (byId && entries.length > 0) continue;
        this.watchesEvents ||= byId;
        obtain(this.watchers, name, () => new Set<string>()).add(run.key);
        this.changes.watches.push({ ref: name, run: run.key });
      }
      run.unknown = undefined;
    }
  }

  private schedule(claim: Tracked, due: Map<string, DueCheck>, keep: (text: string) => string, record: boolean): void {
    const { subject, dueTexts: before } = claim;
    claim.dueTexts = due.size === 0 ? undefined : new Map();
    for (const key of new Set([...(before?.keys() ?? []), ...due.keys()])) {
      const read = due.get(key);
      const text = read && JSON.stringify(read);
      if (text) claim.dueTexts!.set(key, keep(text));
      if (record && !isSame(before?.get(key), text))
        this.checks.set(`${subject.pos} ${key}`, { subject, key: sha256(key), due: read });
    }
  }

  private async fetch(missing: string[]): Promise<void> {
    if (missing.length === 0) return;
    const names = new Set(missing.concat(this.foresee(missing)).filter((name) => !this.earlier.has(name)));
    for (const name of names) this.earlier.set(name, []);
    for await (const entries of this.source.referring([...names], this.start)) {
      for (const entry of entries) {
        for (const name of [ref.event(entry.id), ...refsOf(entry)])
          if (names.has(name)) this.earlier.get(name)!.push(outline(entry));
      }
    }
  }

  /** The refs that the rest of the batch is likely to need, so that one read serves them all. */
  private foresee(missing: string[]): string[] {
    if (this.earlier.size > 0) return [];
    const providers = [...new Set(missing.flatMap((name) => providerOf(name) ?? []))];
    return this.entries.flatMap(({ event }) => {
      if (event.type === 'claim') return event.cites?.flatMap((cite) => sourceRef(cite) ?? []) ?? [];
      return event.type === 'result' && event.provider_id !== undefined
        ? providers.map((provider) => ref.ack(provider, event.provider_id!))
        : [];
    });
  }

  private ownWith(name: string): Recorded[] {
    if (!this.own) {
      this.own = new Map();
      for (const entry of this.entries) {
        for (const known of [ref.event(entry.id), ...refsOf(entry)]) obtain(this.own, known, () => []).push(entry);
      }
    }
    return this.own.get(name)?.map(outline) ?? [];
  }
}
