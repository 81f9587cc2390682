import { type JsonObject, ReadbackError } from '@readback/contracts';
import type { Sql } from '@readback/platform';
import type { Draft, Fate } from '@readback/domain';

export type Entered = Extract<Fate, { seq: number }>;

/** The one way into a ledger. Drafts of one call, and calls made in turn, keep their order within a workspace. */
export abstract class Stream {
  /**
   * Resolves with each draft's fate once all are in the ledger and in every view. Resolves with undefined if they are
   * queued durably and not yet sequenced, which `eager` allows at once. After a rejection they may or may not arrive.
   */
  abstract append(workspace: string, drafts: Draft[], eager?: boolean): Promise<Fate[] | undefined>;

  /** Raises a workspace's watermark to the present. */
  abstract tick(workspace: string): Promise<void>;

  /** Rejects if this process cannot do its part of moving events. */
  abstract check(): Promise<void>;

  /**
   * Where the stream stood for a workspace's ledger as `sql` sees that ledger: read both in one snapshot. The archive
   * keeps it, so that a restore can find the records that came after. Undefined if the stream keeps no records.
   */
  bookmark(_sql: Sql, _workspace: string): Promise<JsonObject | undefined> {
    return Promise.resolve(undefined);
  }

  /**
   * In a database whose ledgers were just restored, each up to its bookmark, projects every later record of the stream
   * exactly once, those of workspaces without a bookmark included. False if the stream keeps no records.
   */
  catchUp(_bookmarks: Map<string, JsonObject | undefined>): Promise<boolean> {
    return Promise.resolve(false);
  }

  /** `append` for a caller that needs the outcome. Throws the first objection, or `unavailable` if the ledger is behind. */
  async enter(workspace: string, drafts: Draft[]): Promise<Entered[]> {
    const fates = await this.append(workspace, drafts);
    if (!fates) throw new ReadbackError('unavailable', 'the change is queued, but the ledger has not confirmed it yet');
    return fates.map((fate) => {
      if ('code' in fate) throw new ReadbackError(fate.code, fate.message);
      return fate;
    });
  }
}

/** Roughly what drafts cost to write, in bytes. */
export const weightOf = (drafts: Draft[]): number => drafts.reduce((sum, { text }) => sum + 400 + text.length, 1);

/** By that weight: how much is written at once, and how much may wait. */
export const APPEND_LIMITS = { group: 1.5 * 2 ** 20, queue: 64 * 2 ** 20 };
