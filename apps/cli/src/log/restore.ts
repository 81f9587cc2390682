import type { ArchiveCommands } from '@readback/contracts';
import type { JsonOption } from '../options';
import { progressBar } from '../output/progress';
import { printTable } from '../output/table';
import { print, printJson } from '../output/terminal';
import { loadServerPart } from '../serve/built';

export async function restore({ data, json }: JsonOption & { data: string }): Promise<void> {
  const archive = await loadServerPart<ArchiveCommands>('archive');
  const bar = progressBar('Restoring');
  const report = await archive
    .restore(data, (workspace, entries) => bar.update(0, `${workspace}: ${entries.toLocaleString('en')} entries`))
    .finally(() => bar.stop());
  if (json) return printJson(report);
  printTable(
    ['workspace', 'entries', 'from the archive', 'last seal'],
    report.workspaces.map(({ workspace, entries, sealed, sealed_at }) => [
      workspace,
      entries,
      sealed,
      sealed_at ?? undefined,
    ]),
  );
  print(
    '',
    report.tail
      ? 'Restored from the archive, and from Kafka what came after the last seal.'
      : 'Restored to the last seal. Without Kafka, whatever was recorded after that seal is lost; no receipt was issued for it.',
  );
}
