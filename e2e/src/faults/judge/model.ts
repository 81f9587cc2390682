import type { Completeness, JsonObject } from '@readback/contracts';
import type { Receipt } from '@readback/proof';
import type { Answers, Role, Verdict } from '../work/scripts';

/** One item of one publish, however often the request was tried. */
export interface Send {
  by: Role;
  item: JsonObject;
  /** Another send of its tag had been acknowledged before this one began, so it cannot be the first. */
  late: boolean;
  /** No `seq` after a 202, and a `code` for a rejection. */
  answer?: { id?: string; seq?: number; duplicate?: boolean; code?: string };
}

export interface Conversation {
  script: string;
  /** Of each of its claims. */
  verdicts: (Verdict & { superseded: boolean })[];
  /** The card, if it is to be read back, and how often the bank was asked. */
  card?: { name: string; bank: Answers; reads: number };
}

/** All that the publishers and readers of one workspace did and were told. */
export class Model {
  /** By the `metadata.tag` that an item shares with its duplicates and rivals. The ledger must hold one of them. */
  readonly sends = new Map<string, Send[]>();
  /** By run. */
  readonly conversations = new Map<string, Conversation>();
  readonly artifacts: { sha256: string; id: string; seq: number }[] = [];
  /** Each with the path that asks for the same moment again. */
  readonly answers: { path: string; body: Completeness }[] = [];
  /** Of answers about the present: whatever comes after `as_of_seq` is recorded after `watermark`. */
  readonly watermarks: Completeness[] = [];
  readonly receipts: Receipt[] = [];
  readonly checkpoints = new Set<string>();

  constructor(readonly workspace: string) {}
}
