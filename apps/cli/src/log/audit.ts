import type { AuditLine, AuditReport, logRoutes } from '@readback/contracts';
import { connect } from '../connect';
import { EXIT } from '../exit';
import type { JsonOption } from '../options';
import { progressBar } from '../output/progress';
import { printTable } from '../output/table';
import { print, printJson } from '../output/terminal';
import { readLines } from './lines';

async function reportsOf({ body }: Response): Promise<AuditReport[]> {
  const bar = progressBar('Auditing');
  try {
    for await (const lines of readLines({ name: 'the answer', chunks: body as AsyncIterable<Buffer> })) {
      const line = JSON.parse(lines.at(-1)!.text) as AuditLine;
      if ('reports' in line) return line.reports;
      if ('error' in line) throw new Error(`the audit could not finish: ${line.error}`);
      const { workspace, part, done } = line.progress;
      bar.update(0, `${workspace}: ${part}, ${done.toLocaleString('en')}`);
    }
    throw new Error('the server ended the audit without a result');
  } finally {
    bar.stop();
  }
}

function faultLines({ workspace, faults, skipped }: AuditReport): string[] {
  const first = faults[0]?.seq;
  return [
    '',
    `${workspace}: ${first === undefined ? 'no single entry is at fault' : `the first bad seq is ${first}`}.`,
    ...faults.map(({ part, message }) => `  ${part}: ${message}`),
    ...(skipped.length > 0 ? [`  Not checked, since the ledger is damaged: ${skipped.join(', ')}`] : []),
  ];
}

export async function audit({ json }: JsonOption): Promise<void> {
  const reports = await reportsOf(await connect().open<typeof logRoutes.audit>({ method: 'POST', path: '/v1/log/audit' }));
  const faulty = reports.filter(({ faults }) => faults.length > 0);
  if (faulty.length > 0) process.exitCode = EXIT.negative;
  if (json) return printJson({ ok: faulty.length === 0, workspaces: reports });
  printTable(
    ['workspace', 'entries', 'checkpoints', 'claims', 'artifacts', 'faults'],
    reports.map((one) => [one.workspace, one.entries, one.checkpoints, one.claims, one.artifacts, one.faults.length]),
  );
  print(...(faulty.length > 0 ? faulty.flatMap(faultLines) : ['', 'The ledger, the archive, the views and the artifacts agree.']));
}
