import { Injectable } from '@nestjs/common';
import { type Changes, type Fate, Fold, RunCache, sequence, type Sequenced, type StreamRecord } from '@readback/domain';
import { type Copying, Database, type Transaction } from '@readback/platform';
import { LRUCache } from 'lru-cache';
import { copyEntries, extendLedger } from '../ledger/append';
import { Ledger } from '../ledger/ledger';
import { Metrics } from '../telemetry/metrics';
import { announce } from '../views/commits';
import { storeChanges } from '../views/store-changes';
import { viewSource } from '../views/view-source';
import type { Projection } from './projection';
import { createWorkspace, lockWorkspace, markFolded, type WorkspaceRow } from './workspace-row';

const CACHED_FOLDS = 5_000;

/** Sequences a workspace's records, and gives for each record the fate of each draft. */
export type Project = (workspace: string, records: StreamRecord[]) => Promise<Fate[][]>;
/** Appends entries that were sequenced before, as a restore has them. `head` is the ledger's end before them. */
export type Reinstate = (
  workspace: string,
  sequenced: (head: WorkspaceRow) => Omit<Sequenced, 'fates'>,
) => Promise<void>;

/** What one transaction has done that counts only if it commits. */
interface Work {
  transaction: Transaction;
  /** By view. */
  folds: Map<number, Fold>;
  batches: number[];
}

/** The only writer of ledgers and live views. */
@Injectable()
export class Projector {
  private readonly runs = new RunCache();
  /** By view. A fold is taken out while a transaction uses it, and comes back only after the commit. */
  private readonly folds = new LRUCache<number, Fold>({ max: CACHED_FOLDS });
  private readonly projections: Projection[] = [];

  constructor(
    private readonly database: Database,
    private readonly metrics: Metrics,
  ) {}

  /** Call it from a constructor, so that the projection misses no batch. */
  add(projection: Projection): void {
    this.projections.push(projection);
  }

  /** Runs `body` in one transaction, in which it may project any workspaces, one after another, and store its position. */
  async transaction<T>(
    body: (project: Project, transaction: Transaction, reinstate: Reinstate) => Promise<T>,
  ): Promise<T> {
    const [folds, batches] = [new Map<number, Fold>(), new Array<number>()];
    const result = await this.database.transaction((transaction) => {
      const work = { transaction, folds, batches };
      const reinstate: Reinstate = async (workspace, sequenced) => {
        const row = (await lockWorkspace(transaction, workspace)) ?? (await createWorkspace(transaction, workspace));
        await this.store(work, workspace, row, sequenced(row), true);
      };
      return body((workspace, records) => this.project(work, workspace, records), transaction, reinstate);
    });
    for (const [view, fold] of folds) this.folds.set(view, fold);
    for (const size of batches) this.metrics.committed(size);
    return result;
  }

  private async project(work: Work, workspace: string, records: StreamRecord[]): Promise<Fate[][]> {
    const { transaction } = work;
    let row = await lockWorkspace(transaction.prepared, workspace);
    if (!row) {
      // A ledger opens with its genesis.
      const opening = records.findIndex(({ drafts }) => drafts[0]?.event.type === 'genesis');
      const early = records.slice(0, opening < 0 ? undefined : opening);
      const refused = early.map(({ drafts }) =>
        drafts.map((): Fate => ({ code: 'not_found', message: `there is no workspace ${workspace}` })),
      );
      if (opening !== 0)
        return opening < 0 ? refused : refused.concat(await this.project(work, workspace, records.slice(opening)));
      row = await createWorkspace(transaction, workspace);
    }
    const ledger = new Ledger(transaction.prepared, row.ws);
    const sequenced = await sequence(workspace, row, records, (lookups) => ledger.lookUp(lookups));
    await this.store(work, workspace, row, sequenced, false);
    return sequenced.fates;
  }

  private async store(
    work: Work,
    workspace: string,
    row: WorkspaceRow,
    sequenced: Omit<Sequenced, 'fates'>,
    past: boolean,
  ): Promise<void> {
    const { transaction } = work;
    const { ws, view } = row;
    const { entries } = sequenced;
    if (entries.length === 0) return extendLedger(transaction.prepared, ws, sequenced);

    const source = viewSource(transaction, ws, view);
    const known = work.folds.get(view) ?? this.folds.get(view);
    this.folds.delete(view);
    const fold = known?.next === row.size ? known : await Fold.open(source, row.size, this.runs);
    if (fold !== known) await markFolded(transaction, view);
    work.folds.set(view, fold);

    // PostgreSQL takes the entries while this process grades them, hashes the tree and writes out the views' rows.
    let copying: Copying | undefined;
    const first = await fold.apply(entries, source, () => (copying = copyEntries(transaction, ws, entries)).sent);
    const { aliases, nodes, head } = sequenced;
    await storeChanges(transaction, view, first, copying?.done);
    await extendLedger(transaction.prepared, ws, { entries, aliases, nodes, head });
    const capabilities = new Set<string>();
    const project = async (changes: Changes) => {
      for (const projection of this.projections)
        await projection(transaction, { workspace, ws, view, entries: changes.entries, changes, past });
      for (const { due } of changes.checks) if (due) capabilities.add(due.check.capability);
    };
    await project(first);
    for await (const changes of fold.applyAll(entries.slice(first.entries.length), source)) {
      await storeChanges(transaction, view, changes);
      await project(changes);
    }
    await announce(transaction.prepared, {
      workspace,
      capabilities: [...capabilities],
      revoked: entries.some(({ event }) => event.type === 'key_revocation'),
    });
    work.batches.push(entries.length);
  }
}
