import type { Claim } from '@readback/contracts';
import { type Changes, Fold, is, obtain, RunCache, type Stored } from '@readback/domain';
import { Spill } from './spill';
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
  private readonly given = new Spill();
  /** By pos, the place in `given` of the claim's last verdict. */
  private readonly latest = new Map<number, number>();
  private readonly superseders = new Map<string, string[]>();

  async add(entries: Stored[]): Promise<void> {
    for await (const changes of (await this.fold).applyAll(entries, this.source)) this.store(changes);
  }

  private store({ entries, grades, watches }: Changes): void {
    this.source.add(entries, watches);
    const lines: string[] = [];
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
      this.latest.set(pos, this.given.length + lines.length);
      lines.push(JSON.stringify(verdict));
    }
    this.given.append(lines);
    for (const entry of entries)
      if (is(entry, 'claim') && entry.event.supersedes)
        obtain(this.superseders, entry.event.supersedes, () => []).push(entry.id);
  }

  /** In the order of the log. */
  *verdicts(): Generator<Verdict> {
    for (const pos of Float64Array.from(this.latest.keys()).sort()) {
      const verdict = JSON.parse(this.given.at(this.latest.get(pos)!)) as Verdict;
      verdict.superseded_by = this.superseders.get(verdict.id) ?? [];
      yield verdict;
    }
  }

  close(): void {
    this.source.close();
    this.given.close();
  }
}
