import type { ArchiveCommands, AuditLine, AuditProgress, AuditReport, logRoutes } from '@readback/contracts';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../connect';
import { EXIT } from '../exit';
import type { JsonOption } from '../options';
import { progressBar } from '../output/progress';
import { printTable } from '../output/table';
import { print, printJson } from '../output/terminal';
import { loadServerPart } from '../serve/built';
import { readLines } from './lines';

type OnProgress = (progress: AuditProgress) => void;

async function throughServer(onProgress: OnProgress): Promise<AuditReport[]> {
  const { body } = await connect().open<typeof logRoutes.audit>({ method: 'POST', path: '/v1/log/audit' });
  for await (const lines of readLines({ name: 'the answer', chunks: body as AsyncIterable<Buffer> })) {
    const line = JSON.parse(lines.at(-1)!.text) as AuditLine;
    if ('reports' in line) return line.reports;
    if ('error' in line) throw new Error(`the audit could not finish: ${line.error}`);
    onProgress(line.progress);
  }
  throw new Error('the server ended the audit without a result');
}

/** Asks the server if one is known. Otherwise opens the storage as a server would, which needs no key. */
async function reportsOf(data: string, onProgress: OnProgress): Promise<AuditReport[]> {
  const { env } = process;
  const isServed = env.READBACK_URL || existsSync(join(data, 'server.json'));
  if (isServed || !(env.DATABASE_URL || existsSync(join(data, 'postgres')))) return throughServer(onProgress);
  const reports = await (await loadServerPart<ArchiveCommands>('archive')).audit(data, onProgress);
  if (reports.length === 0) throw new Error('the database and the archive are empty');
  return reports;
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

export async function audit({ data, json }: JsonOption & { data?: string }): Promise<void> {
  if (data !== undefined) process.env.READBACK_DATA = data;
  const bar = progressBar('Auditing');
  const reports = await reportsOf(process.env.READBACK_DATA ?? '.readback', ({ workspace, part, done }) =>
    bar.update(0, `${workspace}: ${part}, ${done.toLocaleString('en')}`),
  ).finally(() => bar.stop());
  const faulty = reports.filter(({ faults }) => faults.length > 0);
  if (faulty.length > 0) process.exitCode = EXIT.negative;
  if (json) return printJson({ ok: faulty.length === 0, workspaces: reports });
  printTable(
    ['workspace', 'entries', 'checkpoints', 'claims', 'artifacts', 'faults'],
    reports.map((one) => [one.workspace, one.entries, one.checkpoints, one.claims, one.artifacts, one.faults.length]),
  );
  print(
    ...(faulty.length > 0
      ? faulty.flatMap(faultLines)
      : ['', 'The ledger, the archive, the views and the artifacts agree.']),
  );
}
