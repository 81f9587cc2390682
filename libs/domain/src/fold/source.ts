import type { Recorded, Stored } from '../ledger/recorded';
import type { Watch } from './changes';

/** How a fold reads what came before the entries that it is given. Every list is in seq order and ends below `before`. */
export interface FoldSource {
  definitions(before: number): Promise<Recorded<'definition'>[]>;
  /** The entries of the RUN_TYPES whose `runOf` is one of `runs`. Others may be among them. */
  runs(runs: string[], before: number): AsyncIterable<Stored[]>;
  /** The entries that answer to any of the refs, each once. Others may be among them. */
  referring(refs: string[], before: number): AsyncIterable<Recorded[]>;
  /** Of the watches that earlier changes held, those on these refs. */
  watches(refs: string[]): Promise<Watch[]>;
  /** Whether any watch that earlier changes held is on an event's id. */
  watchesEvents(): Promise<boolean>;
}
