import { isoTime, PLATFORM } from '@readback/contracts';
import { Frontier, leafHash, leafText, type TreeNode } from '@readback/proof';
import { objectionTo, repeats, versioned } from './admission';
import { type Draft, draftOf, type Objection, refusalOf } from './draft';
import { Earlier, type Lookups, lookupsFor } from './earlier';
import type { Recorded, Stored } from './recorded';

/** The version of the rules in this folder. A stream record names the version that applies to it. */
export const SEQUENCING_VERSION = 1;

/** What the stream delivers for one workspace. */
export interface StreamRecord {
  drafts: Draft[];
  /** When the stream took it, in milliseconds since 1970. */
  time: number;
  /** Promises that nothing later will be recorded at or before this record's time. */
  tick?: boolean;
}

/** The end of a workspace's ledger. */
export interface Head {
  size: number;
  peaks: string[];
  /** Every later entry is recorded after this time. */
  watermark: number;
}

export const EMPTY_HEAD: Head = { size: 0, peaks: [], watermark: 0 };

/** What became of one draft. A duplicate has the id and seq of the first. */
export type Fate = { id: string; seq: number; duplicate: boolean } | Objection;

export interface Sequenced {
  head: Head;
  entries: Stored[];
  /** The tree's new inner nodes. */
  nodes: TreeNode[];
  /** Ids of drafts that stand in the ledger under another id. */
  aliases: { id: string; seq: number }[];
  /** For each record, for each draft. */
  fates: Fate[][];
}

const TAKEN: Objection = { code: 'conflict', message: 'a workspace of this name exists' };
const duplicateOf = ({ id, seq }: Recorded): Fate => ({ id, seq, duplicate: true });

class Sequencer {
  readonly result: Pick<Sequenced, 'entries' | 'aliases'> = { entries: [], aliases: [] };
  /** Ids of entries made here, such as refusals, that were not looked up and so may exist already. */
  readonly unchecked: string[] = [];
  watermark: number;
  private readonly earlier = new Earlier();
  private time = 0;
  private size: number;

  constructor(
    private readonly workspace: string,
    head: Head,
    found: Recorded[],
    private readonly checked: ReadonlySet<string>,
  ) {
    this.size = head.size;
    this.watermark = head.watermark;
    for (const entry of found) this.earlier.add(entry);
  }

  record({ drafts, time, tick }: StreamRecord): Fate[] {
    if (drafts.length === 0) {
      if (tick) this.watermark = Math.max(this.watermark, time);
      return [];
    }
    this.time = Math.max(time, this.watermark + 1);
    this.watermark = tick ? this.time : this.time - 1;
    // The first key of a workspace travels with its genesis, and only the first genesis may bring one.
    const lost = drafts[0]!.role === PLATFORM.role && drafts[0]!.event.type === 'genesis' && this.size > 0;
    return drafts.map((draft) => this.duplicate(draft) ?? (lost ? TAKEN : this.admit(draft)));
  }

  private duplicate(draft: Draft): Fate | undefined {
    const first = this.earlier.byId(draft.id);
    return first && duplicateOf(first);
  }

  private admit(draft: Draft): Fate {
    if (draft.objection) return this.refuse(draft, draft.objection);
    const first = this.earlier.byKeyOf(draft);
    if (first) {
      if (repeats(draft, first)) return this.alias(draft, duplicateOf(first));
      const message = `idempotency_key: already used for different content, in the entry ${first.id}`;
      return this.refuse(draft, { code: 'idempotency_conflict', message });
    }
    const objection = objectionTo(draft, this.time, this.earlier);
    if (objection) return this.refuse(draft, objection);

    const numbered = versioned(draft, this.earlier);
    if (!numbered) return this.append(draft);
    if ('current' in numbered) return duplicateOf(numbered.current);
    return this.alias(draft, this.appendMade(draftOf({ ...draft, workspace: this.workspace }, numbered.event)));
  }

  private alias(draft: Draft, fate: Fate): Fate {
    if ('seq' in fate && fate.id !== draft.id) this.result.aliases.push({ id: draft.id, seq: fate.seq });
    return fate;
  }

  private refuse(draft: Draft, objection: Objection): Fate {
    if (draft.role !== PLATFORM.role) this.appendMade(refusalOf(this.workspace, draft, objection));
    return objection;
  }

  private appendMade(draft: Draft): Fate {
    const duplicate = this.duplicate(draft);
    if (!duplicate && !this.checked.has(draft.id)) this.unchecked.push(draft.id);
    return duplicate ?? this.append(draft);
  }

  private append({ id, publisher, role, event, text }: Draft): Fate {
    const seq = this.size++;
    const entry: Stored = { seq, id, recordedAt: this.time, publisher, role, event, text };
    this.result.entries.push(entry);
    this.earlier.add(entry);
    return { id, seq, duplicate: false };
  }
}

function grow({ size, peaks, watermark }: Head, entries: Stored[]): Pick<Sequenced, 'head' | 'nodes'> {
  const frontier = new Frontier(size, [...peaks]);
  const nodes: TreeNode[] = [];
  let [time, text] = [NaN, ''];
  for (const { id, recordedAt, seq } of entries) {
    if (recordedAt !== time) [time, text] = [recordedAt, isoTime(recordedAt)];
    frontier.append(leafHash(leafText(id, text, seq)), (node) => nodes.push(node));
  }
  return { nodes, head: { size: frontier.size, peaks: frontier.peaks, watermark } };
}

/** The tree is hashed when it is first read, so that a caller can have the entries on their way by then. */
function withTree(sequenced: Omit<Sequenced, 'head' | 'nodes'>, before: Head): Sequenced {
  let tree: ReturnType<typeof grow> | undefined;
  const grown = () => (tree ??= grow(before, sequenced.entries));
  return {
    ...sequenced,
    get head() {
      return grown().head;
    },
    get nodes() {
      return grown().nodes;
    },
  };
}

/**
 * Dedupes, refuses, numbers and times the drafts of some records, and extends the tree. The result depends on the
 * records and their order alone, never on how they are split between calls. `find` reads the ledger up to `head`.
 */
export async function sequence(
  workspace: string,
  head: Head,
  records: StreamRecord[],
  find: (lookups: Lookups) => Promise<Recorded[]>,
): Promise<Sequenced> {
  let found = await find(lookupsFor(records.flatMap((record) => record.drafts)));
  const checked = new Set<string>();
  for (;;) {
    const sequencer = new Sequencer(workspace, head, found, checked);
    const fates = records.map((record) => sequencer.record(record));
    const { unchecked, watermark, result } = sequencer;
    const made = unchecked.length === 0 ? [] : await find({ ids: unchecked, idempotency: [], refs: [] });
    if (made.length === 0) return withTree({ ...result, fates }, { ...head, watermark });
    found = found.concat(made);
    for (const id of unchecked) checked.add(id);
  }
}
