import { canonical } from '@readback/proof';
import { Reads, readsKey, type Verification } from '../grading/reads';
import type { Exhibits } from '../grading/sheet';
import { obtain, type Watcher } from '../grading/signal';
import type { Subject } from '../grading/subject';
import type { Trace } from '../grading/trace';

/** What a claim sees of its run. */
export interface Surroundings {
  dirty: Set<Tracked>;
  /** Why later events will not count for its claims, if they will not. */
  cutOff?: string;
  claims: ReadonlyMap<string, Tracked>;
  observed: Trace;
  reportedFor(watcher: Watcher): Trace | undefined;
  endFor(watcher: Watcher): ReturnType<Exhibits['end']>;
  selections: Exhibits['selections'];
  referring(ref: string, watcher: Watcher): ReturnType<Exhibits['referring']>;
}

/** A claim whose grade later events may change, and its window on the run. */
export class Tracked implements Watcher, Exhibits {
  readonly watcher = this;
  requestedAt: number | undefined;
  allowance?: number;
  overtakenAt?: number;
  /** The JSON of its grade, and of each due read by its key, as the view has them; in a long run, a hash of each. */
  gradeText = '';
  dueTexts?: Map<string, string>;
  private verifications?: Map<string, Reads>;

  constructor(
    readonly subject: Subject,
    private readonly run: Surroundings,
  ) {}

  touch(): void {
    this.run.dirty.add(this);
  }

  get cutOff(): string | undefined {
    return this.run.claims.has(this.subject.id) ? this.run.cutOff : undefined;
  }

  overtake(seq: number): void {
    this.overtakenAt = seq;
    this.touch();
  }

  addRead(read: Verification): void {
    obtain(
      (this.verifications ??= new Map<string, Reads>()),
      readsKey(canonical(read.event.check), read.event.results),
      () => new Reads(),
    ).add(read);
    this.touch();
  }

  reads(checkKey: string) {
    return this.verifications?.get(checkKey);
  }

  observed() {
    return this.run.observed;
  }

  reported() {
    return this.run.reportedFor(this);
  }

  selections(name: string | undefined) {
    return this.run.selections(name);
  }

  end() {
    return this.run.endFor(this);
  }

  referring(ref: string) {
    return this.run.referring(ref, this);
  }
}
