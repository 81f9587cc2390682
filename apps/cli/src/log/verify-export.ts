import type { Status } from '@readback/contracts';
import type { Stored } from '@readback/domain';
import { type Checkpoint, ExportVerifier, ProofError, type ProvenEntry } from '@readback/proof';
import { progressBar } from '../output/progress';
import { clipped, table } from '../output/table';
import { counted, jsonText, print, write } from '../output/terminal';
import type { Line } from './lines';
import { Regrader, type Verdict } from './regrade';
import { headOf, type Trust, unchecked } from './trust';

const PRINTED_ROWS = 200;

const storedOf = ({ entry, text }: { entry: ProvenEntry; text: string }): Stored => {
  const { seq, id, recorded_at, publisher, role, event } = entry;
  return { seq, id, recordedAt: Date.parse(recorded_at), publisher, role, event, text } as Stored;
};

/** Proves the log, and has it regraded on the way. */
async function prove(verifier: ExportVerifier, pages: AsyncIterable<Line[]>, regrader: Regrader): Promise<void> {
  const check = ({ number, text }: Line) => {
    try {
      return storedOf(verifier.add(text));
    } catch (error) {
      throw error instanceof ProofError ? new ProofError(error.code, `line ${number}: ${error.message}`) : error;
    }
  };
  const bar = progressBar('Verifying', verifier.checkpoint.size);
  // The fold sees entries before they are proven, so its failure counts only if the proof then holds.
  let failure: Error | undefined;
  try {
    for await (const lines of pages) {
      const entries = lines.map(check);
      if (entries.length === 0 || failure) continue;
      await regrader.add(entries).catch((error: Error) => (failure = error));
      bar.update(entries.at(-1)!.seq + 1);
    }
  } finally {
    bar.stop();
  }
  verifier.finish();
  if (failure) throw new Error(`the log is whole, but this version cannot regrade it: ${failure.message}`);
}

/** Writes the verdicts a part at a time, and counts them. */
async function list(verdicts: Iterable<Verdict>, textOf: (part: Verdict[], isFirst: boolean) => string) {
  const counts: Record<'claims' | Status, number> = {
    claims: 0,
    supported: 0,
    contradicted: 0,
    uncertain: 0,
    unchecked: 0,
  };
  const part: Verdict[] = [];
  const flush = () => write(textOf(part.splice(0), counts.claims <= PRINTED_ROWS));
  for (const verdict of verdicts) {
    counts.claims++;
    counts[verdict.status]++;
    if (part.push(verdict) === PRINTED_ROWS) await flush();
  }
  if (part.length > 0) await flush();
  return counts;
}

const asTable = (part: Verdict[]) =>
  table(
    ['status', 'level', 'findings', 'said', 'tested', 'id'],
    part.map(({ status, superseded_by, level, findings, summary, assertion, id }) => [
      status + (superseded_by.length > 0 ? ' (superseded)' : ''),
      level,
      [...new Set(findings.map(({ code }) => code))].join() || undefined,
      clipped(summary),
      clipped(assertion),
      id,
    ]),
  );

async function report(checkpoint: Checkpoint, verdicts: Iterable<Verdict>, trust: Trust, json: boolean): Promise<void> {
  const not_checked = unchecked(trust, [
    'whether the log goes on after this checkpoint, where later evidence may change a grade',
    'the bytes of artifacts: the log holds only their hashes',
    'the systems of record: grades rest on the reads that the log recorded',
  ]);
  if (json) {
    await write(
      `${jsonText({ ok: true, kind: 'export', ...headOf(checkpoint), not_checked }).slice(0, -1)},"claims":[`,
    );
    const counts = await list(
      verdicts,
      (part, isFirst) => `${isFirst ? '' : ','}\n${part.map((one) => jsonText(one)).join(',\n')}`,
    );
    return void (await write(`\n],"counts":${jsonText(counts)}}\n`));
  }
  const { claims, ...counts } = await list(verdicts, asTable);
  const byStatus = Object.entries(counts).map(([status, count]) => `${count.toLocaleString('en')} ${status}`);
  print(
    ...(claims > 0 ? [''] : []),
    `The export is whole: ${checkpoint.size.toLocaleString('en')} entries of ${checkpoint.origin} give the signed root.`,
    ...(trust.kept ? [`It extends the kept checkpoint of size ${trust.kept.size}.`] : []),
    `Regraded ${counted(claims, 'claim')}: ${byStatus.join(', ')}.`,
    ...not_checked.map((what) => `Not checked: ${what}.`),
  );
}

/** `pages` are the lines after the header. No verdict is printed unless the whole log is proven. */
export async function verifyExport(
  header: string,
  pages: AsyncIterable<Line[]>,
  trust: Trust,
  json: boolean,
): Promise<void> {
  const verifier = new ExportVerifier(header, trust.key, trust.kept);
  const regrader = new Regrader();
  try {
    await prove(verifier, pages, regrader);
    await report(verifier.checkpoint, regrader.verdicts(), trust, json);
  } finally {
    regrader.close();
  }
}
