import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LINE_FEED = 0x0a;

/** A list of lines that lives in a temporary file. Memory holds only where each lies. */
export class Spill {
  private readonly file: number;
  /** With the end of the file last. */
  private readonly offsets = [0];

  constructor() {
    const folder = mkdtempSync(join(tmpdir(), 'readback-verify-'));
    this.file = openSync(join(folder, 'lines'), 'w+');
    // The open file outlives its name, so that nothing is left behind however the process ends.
    rmSync(folder, { recursive: true });
  }

  get length(): number {
    return this.offsets.length - 1;
  }

  /** No line may hold a line feed. */
  append(lines: string[]): void {
    const [bytes, start] = [Buffer.from([...lines, ''].join('\n')), this.offsets.at(-1)!];
    for (let end = 0; (end = bytes.indexOf(LINE_FEED, end) + 1) > 0;) this.offsets.push(start + end);
    writeFileSync(this.file, bytes);
  }

  at(index: number): string {
    const bytes = Buffer.allocUnsafe(this.offsets[index + 1]! - this.offsets[index]! - 1);
    readSync(this.file, bytes, 0, bytes.length, this.offsets[index]!);
    return bytes.toString();
  }

  close(): void {
    closeSync(this.file);
  }
}
