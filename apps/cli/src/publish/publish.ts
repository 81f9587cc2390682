import type { Accepted, Rejected } from '@readback/contracts';
import { connect } from '../connect';
import { EXIT } from '../exit';
import { openInput } from '../input/open-input';
import type { JsonOption } from '../options';
import { progressBar } from '../output/progress';
import { printTable } from '../output/table';
import { counted, print, printJson, warn } from '../output/terminal';
import { publishAll, type Totals } from '../publisher';
import { readItems } from './read-items';

export interface PublishOptions extends JsonOption {
  agent?: string;
}

/** The ids of at most this many items are shown without `--json`. */
const LISTED_ITEMS = 20;

const summaryOf = ({ added, duplicates, queued, rejected }: Totals) =>
  `${counted(added, 'item')} added, ${counted(duplicates, 'duplicate')}, ` +
  `${queued > 0 ? `${queued.toLocaleString('en')} queued, ` : ''}${rejected.toLocaleString('en')} rejected`;

export async function publish(path: string, { json, agent }: PublishOptions): Promise<void> {
  const client = connect({ agent });
  const input = await openInput(path);
  const progress = progressBar('Publishing', input.size);
  const accepted: (Accepted & { line: number })[] = [];
  const rejected: (Rejected & { line: number })[] = [];
  let soFar: Totals | undefined;

  const totals = await publishAll(client, readItems(input), {
    onAccepted({ index, line }, answer) {
      if (json || accepted.length <= LISTED_ITEMS) accepted.push({ index, line, ...answer });
    },
    onRejected({ index, line, path: within }, rejection) {
      if (json) rejected.push({ index, line, ...rejection });
      else warn(`${input.name}:${line}: ${within ? `${within}: ` : ''}${rejection.message} (${rejection.code})`);
    },
    onProgress({ offset }, counts) {
      soFar = counts;
      progress.update(offset, summaryOf(counts));
    },
  })
    .finally(() => progress.stop())
    .catch((error: unknown) => {
      if (soFar) warn(`Stopped after ${summaryOf(soFar)}. Publishing the file again adds only what is missing.`);
      throw error;
    });

  if (totals.rejected > 0) process.exitCode = EXIT.negative;
  if (json) return printJson({ accepted, rejected: rejected.sort((one, other) => one.index - other.index) });
  if (accepted.length > 0 && accepted.length <= LISTED_ITEMS) {
    printTable(
      ['line', 'seq', 'id'],
      accepted.map(({ line, seq, id }) => [line, seq, id]),
    );
  }
  print(summaryOf(totals));
}
