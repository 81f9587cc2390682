import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Claim } from '@readback/contracts';
import type { ClaimQuery } from '@readback/sdk';
import { briefOf } from '../claims/describe-claim';
import { connect } from '../connect';
import { EXIT } from '../exit';
import { type JsonOption, queryOf } from '../options';
import { progressBar } from '../output/progress';
import { printTable } from '../output/table';
import { counted, print, printJson, write } from '../output/terminal';
import { JunitReport } from './junit';
import { Tally } from './tally';

export interface ReportOptions extends JsonOption {
  strict?: boolean;
  /** A file, or true for stdout. */
  junit?: string | true;
}

function printReport({ rows, counts }: Tally, contradicted: Claim[]): void {
  const { claims, ...byStatus } = counts;
  if (claims === 0) return print('No claims.');
  if (contradicted.length > 0) print('Contradicted:', '');
  for (const claim of contradicted) print(...briefOf(claim).map((line) => `  ${line}`), '');
  printTable(
    ['control', 'status', 'findings', 'claims'],
    rows.map((row) => [row.control ?? undefined, row.status, row.findings.join(', ') || undefined, row.claims]),
  );
  const parts = Object.entries(byStatus).map(([status, count]) => `${count.toLocaleString('en')} ${status}`);
  print('', `${counted(claims, 'claim')}: ${parts.join(', ')}`);
}

export async function report({ json, strict, junit, ...filters }: ReportOptions): Promise<void> {
  // Superseded claims count: a correction does not unsay what was said.
  const claims = connect().claims.all({ ...queryOf<ClaimQuery>(filters), superseded: true, order: 'oldest' });
  const tally = new Tally();
  const contradicted: Claim[] = [];
  const xml = junit ? new JunitReport() : undefined;
  let passed = true;

  const progress = progressBar('Reading claims');
  try {
    for await (const claim of claims) {
      const fails = strict ? claim.status !== 'supported' : claim.status === 'contradicted';
      passed &&= !fails;
      tally.add(claim);
      xml?.add(claim, fails);
      if (claim.status === 'contradicted') contradicted.push(claim);
      progress.update(0, String(tally.counts.claims));
    }
  } finally {
    progress.stop();
  }
  // A mistyped filter must not open a strict gate.
  if (strict && tally.counts.claims === 0) passed = false;
  if (!passed) process.exitCode = EXIT.negative;

  if (junit === true) return void (await write(xml!.toXml()));
  if (junit) {
    await mkdir(dirname(junit), { recursive: true });
    await writeFile(junit, xml!.toXml());
  }
  if (json) printJson({ passed, counts: tally.counts, rows: tally.rows, contradicted });
  else printReport(tally, contradicted);
}
