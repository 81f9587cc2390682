import { LIMITS } from '@readback/contracts';
import type { Difference, Replay } from '@readback/sdk';
import { type Cell, clipped, table } from '../output/table';
import { counted, jsonText, print, write } from '../output/terminal';

const HEAD = ['live', 'replayed', 'never read', 'said', 'id'];

function gradeText(verdict: Difference['live']): string {
  if (!verdict) return 'no such claim';
  const notes = [...verdict.findings, ...verdict.missing.map((kind) => `no ${kind}`)];
  return `${verdict.status}, ${verdict.level}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

function* summaryOf({
  name,
  as_of_seq,
  progress,
  controls,
  new_controls,
  difference_count: count = 0,
  unread_count,
}: Replay) {
  const outcome = count === 0 ? 'no differences' : counted(count, 'difference');
  yield `Replayed ${counted(progress.total, 'event')}, up to seq ${as_of_seq}: ${outcome} from the live view as of then.`;
  if (new_controls.length > 0)
    yield `These replace nothing, since no recorded control has their id: ${new_controls.join(', ')}`;
  if (unread_count)
    yield `A check of ${counted(unread_count, 'claim')} was never read as these controls ask it, and a replay reads nothing: their grades are what stands without that read.`;
  if (count > 0 && controls.length === 0)
    yield 'The live view does not follow from the ledger. Mend it with: readback rebuild';
  yield `Read the view with: readback claims --view '${name}'`;
}

/** Prints a finished replay with every difference, as they come. The JSON has the API's shape, as one page. */
export async function printDifferences(replay: Replay, all: AsyncIterable<Difference>, json?: boolean): Promise<void> {
  if (json) {
    const { differences, next, ...rest } = replay;
    let comma = '';
    await write(`${jsonText(rest).slice(0, -1)},"differences":[`);
    for await (const difference of all) {
      if (!(await write(`${comma}\n${jsonText(difference)}`))) return;
      comma = ',';
    }
    return void (await write('],"next":null}\n'));
  }
  const rows: Cell[][] = [];
  for await (const { live, replayed, unread, summary, id } of all) {
    rows.push([gradeText(live), gradeText(replayed), unread?.join(), clipped(summary), id]);
    if (rows.length === LIMITS.pageItems && !(await write(table(HEAD, rows.splice(0))))) return;
  }
  if (rows.length > 0) await write(table(HEAD, rows));
  print(...summaryOf(replay));
}
