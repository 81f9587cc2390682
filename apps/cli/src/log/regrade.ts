import type { Claim } from '@readback/contracts';
import { type Changes, Fold, is, obtain, RunCache, type Stored } from '@readback/domain';
import { SpilledSource } from './spilled-source';

/** What the evidence says of a claim, under the API's names. */
export type Verdict = Pick<
  Claim,
  | 'id'
  | 'seq'
  | 'summary'
  | 'run'
  | 'entity'
  | 'control'
  | 'assertion'
  | 'level'
  | 'status'
  | 'missing'
  | 'findings'
  | 'superseded_by'
>;

/** Grades a log's claims with the fold that the server uses. */
export class Regrader {
  private readonly source = new SpilledSource();
  private readonly fold = Fold.open(this.source, 0, new RunCache());
  /** By pos, as JSON, which takes far less memory. */
  private readonly latest = new Map<number, string>();
  private readonly superseders = new Map<string, string[]>();

  async add(entries: Stored[]): Promise<void> {
    for await (const changes of (await this.fold).applyAll(entries, this.source)) this.store(changes);
  }

  private store({ entries, grades, watches }: Changes): void {
    this.source.add(entries, watches);
    for (const { subject, grade } of grades) {
      const { id, seq, pos, event } = subject;
      const { entity, control, assertion, level, status, missing, findings } = grade;
      const verdict = {
        id,
        seq,
        summary: event.summary,
        run: event.run,
        entity,
        control,
        assertion,
        level,
        status,
        missing,
        findings,
      };
      this.latest.set(pos, JSON.stringify(verdict));
    }
    for (const entry of entries)
      if (is(entry, 'claim') && entry.event.supersedes)
        obtain(this.superseders, entry.event.supersedes, () => []).push(entry.id);
  }

  /** In the order of the log. */
  *verdicts(): Generator<Verdict> {
    for (const pos of Float64Array.from(this.latest.keys()).sort()) {
      const verdict = JSON.parse(this.latest.get(pos)!) as Verdict;
      yield { ...verdict, superseded_by: this.superseders.get(verdict.id) ?? [] };
    }
  }

  close(): void {
    this.source.close();
  }
}
