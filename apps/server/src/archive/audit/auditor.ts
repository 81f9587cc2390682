import { Injectable } from '@nestjs/common';
import {
  type AuditFault,
  type AuditPart,
  type AuditProgress,
  type AuditReport,
  ReadbackError,
} from '@readback/contracts';
import { Database } from '@readback/platform';
import { finished } from 'node:stream/promises';
import pLimit from 'p-limit';
import { Artifacts, type Upload } from '../../artifacts/artifacts';
import { type EntryPage, Ledger } from '../../ledger/ledger';
import { Archive } from '../archive';
import { ArchiveReader } from '../read-archive';
import type { Named } from '../sealer';
import { latestSeal, type Seal } from '../seals';
import { StoredLog } from '../stored-log';
import { LedgerAudit } from './ledger-audit';
import { Refold } from './refold';

/** It may throw, to end the audit. */
export type OnProgress = (progress: AuditProgress) => void;

const PAGE_ARTIFACTS = 1_000;
const CONCURRENT_ARTIFACTS = 8;
const MAX_ARTIFACT_FAULTS = 1_000;

const emptyReport = (workspace: string): AuditReport => ({
  workspace,
  entries: 0,
  checkpoints: 0,
  claims: 0,
  artifacts: 0,
  faults: [],
  skipped: [],
});
const bySeq = ({ seq: one = Infinity }: AuditFault, { seq: other = Infinity }: AuditFault) =>
  one === other ? 0 : one - other;

/** Checks all that is stored, while writes go on. It changes nothing. */
@Injectable()
export class Auditor {
  constructor(
    private readonly database: Database,
    private readonly archive: Archive,
    private readonly reader: ArchiveReader,
    private readonly refold: Refold,
    private readonly artifacts: Artifacts,
  ) {}

  /** One workspace, or without `only` each that the database or the archive has. */
  async audit(only: string | undefined, onProgress: OnProgress): Promise<AuditReport[]> {
    // Each is read before what it must not be ahead of: the known seals, the archive, the ledgers.
    const known = new Map<string, Seal | undefined>();
    for (const { workspace, ws } of await this.ledgers(only)) known.set(workspace, await latestSeal(this.database, ws));
    const lastSeals = await this.archive.lastSeals(only && `${only}/log/`);
    const ledgers = new Map((await this.ledgers(only)).map((named) => [named.workspace, named]));

    const reports: AuditReport[] = [];
    for (const workspace of [...new Set([...ledgers.keys(), ...lastSeals.keys()])].sort()) {
      const named = ledgers.get(workspace);
      const lost: AuditFault = {
        part: 'ledger',
        seq: 0,
        message: 'the archive has this workspace and the database does not',
      };
      reports.push(
        named
          ? await this.workspace(named, known.get(workspace), lastSeals.get(workspace) ?? -1, onProgress)
          : { ...emptyReport(workspace), faults: [lost], skipped: ['archive', 'views', 'artifacts'] },
      );
    }
    return reports;
  }

  private ledgers(only: string | undefined): Promise<Named[]> {
    const text = 'select name as workspace, id as ws from workspaces where name = $1 or $1 is null';
    return this.database.query<Named>(text, [only ?? null]);
  }

  private async workspace(
    named: Named,
    known: Seal | undefined,
    last: number,
    onProgress: OnProgress,
  ): Promise<AuditReport> {
    const { workspace, ws } = named;
    const progress = (part: AuditPart) => (done: number) => onProgress({ workspace, part, done });
    const ledger = new LedgerAudit(
      this.database,
      new StoredLog(this.database, workspace, ws),
      known,
      progress('ledger'),
    );
    await ledger.run(this.reader.read(workspace, last));
    const { tree, checkpoints, faults } = ledger;
    const report = { ...emptyReport(workspace), entries: tree.size, checkpoints };
    if (!ledger.isLedgerSound) return { ...report, faults: faults.sort(bySeq), skipped: ['views', 'artifacts'] };

    const views = await this.refold.run(named, progress('views'));
    const artifacts = await this.readArtifacts(named, ledger.tree.size, progress('artifacts'));
    const all = [...faults, ...views.faults, ...artifacts.faults].sort(bySeq);
    return { ...report, claims: views.claims, artifacts: artifacts.count, faults: all };
  }

  private async readArtifacts({ workspace, ws }: Named, size: number, onProgress: (count: number) => void) {
    const ledger = new Ledger(this.database, ws);
    const [read, faults] = [new Set<string>(), new Array<AuditFault>()];
    const check = async (upload: Upload) => {
      const object = `${upload.event.sha256} ${upload.event.object_version}`;
      // An entry whose type column is wrong has been reported with its table.
      if (upload.event.type !== 'artifact' || read.has(object) || faults.length >= MAX_ARTIFACT_FAULTS) return;
      onProgress(read.add(object).size);
      try {
        await finished((await this.artifacts.read(workspace, upload)).resume());
      } catch (error) {
        if (!(error instanceof ReadbackError) || error.code !== 'damaged') throw error;
        faults.push({ part: 'artifacts', seq: upload.seq, message: error.message });
      }
    };
    const filter = { type: 'artifact', before: size, order: 'oldest', limit: PAGE_ARTIFACTS } as const;
    for (let after: number | undefined = -1; after !== undefined;) {
      const page: EntryPage<'artifact'> = await ledger.page({ ...filter, after });
      await pLimit(CONCURRENT_ARTIFACTS).map(page.entries, check);
      after = page.next?.[0];
    }
    return { count: read.size, faults };
  }
}
