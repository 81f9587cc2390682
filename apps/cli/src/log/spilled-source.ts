import {
  eventIdOf,
  is,
  MemorySource,
  obtain,
  refsOf,
  RUN_TYPES,
  runOf,
  type Stored,
  type Watch,
} from '@readback/domain';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PAGE_ENTRIES = 256;

/** Few enough bits that a Map never has more keys than it can hold. */
const bucketOf = (id: string) => parseInt(id.slice(0, 5), 16);

/** A FoldSource that keeps entries in a temporary file, and in memory only where they lie. */
export class SpilledSource extends MemorySource {
  private readonly file: number;
  /** By seq, with the end of the file last. */
  private readonly offsets = [0];
  private readonly seqsOfRun = new Map<string, number[]>();
  private readonly seqsOfRef = new Map<string, number[]>();
  /** Each id's bucket is a chain of seqs, from the latest backwards. */
  private readonly latestOfBucket = new Map<number, number>();
  private readonly previousInBucket: number[] = [];

  constructor() {
    super();
    const folder = mkdtempSync(join(tmpdir(), 'readback-verify-'));
    this.file = openSync(join(folder, 'entries'), 'w+');
    // The open file outlives its name, so that nothing is left behind however the process ends.
    rmSync(folder, { recursive: true });
  }

  /** Takes every entry, in order from seq 0. */
  override add(entries: Stored[], watches: Watch[]): void {
    let spilled = '';
    for (const entry of entries) {
      const { seq, id, recordedAt, publisher, role, event, text } = entry;
      const line = `${JSON.stringify([seq, id, recordedAt, publisher, role])}\n${text}`;
      spilled += line;
      this.offsets.push(this.offsets[seq]! + Buffer.byteLength(line));
      const run = RUN_TYPES.has(event.type) ? runOf(entry) : undefined;
      if (run !== undefined) obtain(this.seqsOfRun, run, () => []).push(seq);
      for (const name of refsOf(entry)) obtain(this.seqsOfRef, name, () => []).push(seq);
      this.previousInBucket.push(this.latestOfBucket.get(bucketOf(id)) ?? -1);
      this.latestOfBucket.set(bucketOf(id), seq);
    }
    writeFileSync(this.file, spilled);
    super.add(
      entries.filter((entry) => is(entry, 'definition')),
      watches,
    );
  }

  override runs(runs: string[], before: number) {
    return this.at(
      runs.flatMap((run) => this.seqsOfRun.get(run) ?? []),
      before,
    );
  }

  override referring(refs: string[], before: number) {
    return this.at(
      refs.flatMap((name) => this.seqsOfRef.get(name) ?? this.sharingBucket(eventIdOf(name))),
      before,
    );
  }

  close(): void {
    closeSync(this.file);
  }

  private sharingBucket(id: string | undefined): number[] {
    const seqs: number[] = [];
    let seq = (id === undefined ? undefined : this.latestOfBucket.get(bucketOf(id))) ?? -1;
    for (; seq >= 0; seq = this.previousInBucket[seq]!) seqs.push(seq);
    return seqs;
  }

  private async *at(seqs: number[], before: number): AsyncIterable<Stored[]> {
    const sorted = [...new Set(seqs)].filter((seq) => seq < before).sort((a, b) => a - b);
    for (let start = 0; start < sorted.length; start += PAGE_ENTRIES)
      yield await Promise.resolve(sorted.slice(start, start + PAGE_ENTRIES).map((seq) => this.read(seq)));
  }

  private read(at: number): Stored {
    const bytes = Buffer.allocUnsafe(this.offsets[at + 1]! - this.offsets[at]!);
    readSync(this.file, bytes, 0, bytes.length, this.offsets[at]!);
    const [head = '', text = ''] = bytes.toString().split('\n');
    const [seq, id, recordedAt, publisher, role] = JSON.parse(head) as [number, string, number, string, Stored['role']];
    return { seq, id, recordedAt, publisher, role, text, event: JSON.parse(text) as Stored['event'] };
  }
}
