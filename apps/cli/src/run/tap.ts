import { execFileSync } from 'node:child_process';
import { appendFileSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { LIMITS, messageOf } from '@readback/contracts';

/** Node's own "pipes" are sockets, through which a command cannot open /dev/stdout or /dev/stderr. */
function openFifo(path: string): { reader: Readable; writer: number } | undefined {
  try {
    execFileSync('mkfifo', [path], { stdio: 'ignore' });
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return { writer: openSync(path, 'w'), reader: new Socket({ fd, writable: false }) };
  } catch {
    return undefined;
  }
}

/** Passes one output stream of a command on, and keeps a copy in a folder. A failure to keep it changes nothing else. */
export class Tap {
  readonly fifo?: ReturnType<typeof openFifo>;
  readonly copy?: string;
  size = 0;
  /** Why the copy is not whole. */
  fault?: string;
  private source?: Readable;
  private isDraining = false;

  constructor(
    readonly name: 'stdout' | 'stderr',
    folder: string | undefined,
  ) {
    if (folder === undefined) this.fault = 'there is no temporary folder';
    else [this.fifo, this.copy] = [openFifo(join(folder, `${name}.pipe`)), join(folder, name)];
  }

  /** Resolves when the stream is over. */
  start(source: Readable): Promise<void> {
    const target = process[this.name];
    this.source = source;
    source.on('data', (chunk: Buffer) => {
      this.keep(chunk);
      // If the reader has gone, the command learns of it as it would without us.
      const hasRoom = target.write(chunk, (error) => (error ? source.destroy() : source.resume()));
      if (!hasRoom && !this.isDraining) source.pause();
    });
    return new Promise((resolve) => source.on('error', () => {}).once('close', resolve));
  }

  /** Takes what the ended command has left in the pipe, however slow our own reader is. */
  drain(): void {
    this.isDraining = true;
    this.source?.resume();
  }

  close(): void {
    this.source?.destroy();
  }

  private keep(chunk: Buffer): void {
    if ((this.size += chunk.length) > LIMITS.artifactBytes) this.fault ??= 'it is larger than an artifact may be';
    try {
      if (!this.fault) appendFileSync(this.copy!, chunk);
    } catch (error) {
      this.fault = messageOf(error);
    }
  }
}
