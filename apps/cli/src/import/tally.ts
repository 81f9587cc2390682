import type { ItemInput } from '@readback/contracts';
import type { Unused } from '@readback/formats';
import { counted, print, printJson, warn } from '../output/terminal';
import type { Totals } from '../publisher';

const UNUSED_LISTED = 1_000;
const UNUSED_PRINTED = 50;

/** What an import recorded, and what it did not. */
export class Tally {
  private readonly runs = new Set<string>();
  private readonly types: Partial<Record<string, number>> = {};
  private readonly skipped: Record<string, number> = {};
  private readonly unused: Unused[] = [];
  unusedCount = 0;

  accept({ type = 'claim', run }: ItemInput): void {
    this.runs.add(String(run));
    this.types[type] = (this.types[type] ?? 0) + 1;
  }

  skip(what: string): void {
    this.skipped[what] = (this.skipped[what] ?? 0) + 1;
  }

  refuse(where: string, reason: string): void {
    if (++this.unusedCount <= UNUSED_LISTED) this.unused.push({ where, reason });
  }

  report({ added, duplicates, queued }: Totals, json = false): void {
    const { turn: turns = 0, action: actions = 0, result: results = 0, run_end: ended = 0 } = this.types;
    const { skipped, unused, unusedCount } = this;
    const runs = this.runs.size;
    if (json) {
      const counts = { runs, ended, turns, actions, results, added, duplicates, queued };
      return printJson({ ...counts, skipped, unused_count: unusedCount, unused });
    }
    warn(...unused.slice(0, UNUSED_PRINTED).map(({ where, reason }) => `not used: ${where}: ${reason}`));
    if (unusedCount > UNUSED_PRINTED) warn(`and ${unusedCount - UNUSED_PRINTED} more`);
    const inRuns = runs === 1 ? `run ${[...this.runs][0]}` : counted(runs, 'run');
    const passedOver = Object.entries(skipped).map(([what, count]) => `${what} (${count.toLocaleString('en')})`);
    print(
      `${inRuns}: ${counted(turns, 'turn')}, ${counted(actions, 'call')}, ${counted(results, 'result')}`,
      `${counted(added + queued, 'event')} ${queued > 0 ? 'queued' : 'added'}, ${duplicates.toLocaleString('en')} already there`,
      ...(passedOver.length > 0 ? [`Skipped: ${passedOver.join(', ')}`] : []),
      ...(unusedCount > 0 ? [`${counted(unusedCount, 'part')} could not be used`] : []),
    );
  }
}
