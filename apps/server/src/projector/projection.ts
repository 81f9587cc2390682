import type { Changes, Stored } from '@readback/domain';
import type { Transaction } from '@readback/platform';

/** One batch of one workspace, as it is being committed. */
export interface Projected {
  workspace: string;
  ws: number;
  /** The live view. */
  view: number;
  /** At least one. */
  entries: Stored[];
  changes: Changes;
  /** The entries are history that is being restored: nobody is to be told of them. */
  past: boolean;
}

/** Keeps a table of a feature in step with the ledger. It runs in the batch's transaction, and no legal event may fail it. */
export type Projection = (transaction: Transaction, batch: Projected) => Promise<void>;
