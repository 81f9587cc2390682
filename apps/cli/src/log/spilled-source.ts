import { is, MemorySource, ref, refsOf, RUN_TYPES, runOf, type Stored, type Watch } from '@readback/domain';
import { SeqIndex } from './seq-index';
import { Spill } from './spill';

const PAGE_ENTRIES = 256;

/** A FoldSource that keeps entries in a temporary file, and in memory only where they lie. */
export class SpilledSource extends MemorySource {
  /** By seq: the entry's fields and its event, as JSON on either side of a tab. */
  private readonly lines = new Spill();
  private readonly ofRun = new SeqIndex();
  private readonly ofRef = new SeqIndex();

  /** Takes every entry, in order from seq 0. */
  override add(entries: Stored[], watches: Watch[]): void {
    const lines: string[] = [];
    for (const entry of entries) {
      const { seq, id, recordedAt, publisher, role, event, text } = entry;
      lines.push(`${JSON.stringify([id, recordedAt, publisher, role])}\t${text}`);
      const run = RUN_TYPES.has(event.type) ? runOf(entry) : undefined;
      if (run !== undefined) this.ofRun.add(run, seq);
      this.ofRef.add(ref.event(id), seq);
      for (const name of refsOf(entry)) this.ofRef.add(name, seq);
    }
    this.lines.append(lines);
    super.add(
      entries.filter((entry) => is(entry, 'definition')),
      watches,
    );
  }

  override runs(runs: string[], before: number) {
    return this.named(this.ofRun, runs, before);
  }

  override referring(refs: string[], before: number) {
    return this.named(this.ofRef, refs, before);
  }

  close(): void {
    this.lines.close();
  }

  private async *named(index: SeqIndex, names: string[], before: number): AsyncIterable<Stored[]> {
    const seqs = new Set(names.flatMap((name) => index.find(name)));
    const sorted = [...seqs].filter((seq) => seq < before).sort((a, b) => a - b);
    for (let start = 0; start < sorted.length; start += PAGE_ENTRIES)
      yield await Promise.resolve(sorted.slice(start, start + PAGE_ENTRIES).map((seq) => this.read(seq)));
  }

  private read(seq: number): Stored {
    const [head = '', text = ''] = this.lines.at(seq).split('\t');
    const [id, recordedAt, publisher, role] = JSON.parse(head) as [string, number, string, Stored['role']];
    return { seq, id, recordedAt, publisher, role, text, event: JSON.parse(text) as Stored['event'] };
  }
}
