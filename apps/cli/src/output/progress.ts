import { SingleBar } from 'cli-progress';
import { plain } from './terminal';

export interface Progress {
  /** How much of the total is done, and optionally what to say beside the bar. */
  update(done: number, note?: string): void;
  stop(): void;
}

/** A bar on stderr, drawn only on a terminal. Without a total, as for stdin, it shows only the note. */
export function progressBar(label: string, total?: number): Progress {
  const bar = new SingleBar({
    stream: process.stderr,
    format: total ? '{label} {bar} {percentage}% {note}' : '{label} {note}',
    barsize: 24,
    clearOnComplete: true,
    // The terminal's modes stay as they are, since an interrupt would not restore them.
    linewrap: true,
  });
  bar.start(total ?? 0, 0, { label: plain(label), note: '' });
  return {
    update: (done, note) => bar.update(done, note === undefined ? {} : { note: plain(note) }),
    stop: () => bar.stop(),
  };
}
