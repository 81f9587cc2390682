import { sha256 } from './sha256';
import { canonical } from './canonical';
import { type Checkpoint, verifyCheckpoint, workspaceOf } from './checkpoint';
import { entryText, isEntry, leafText, type ProvenEntry } from './entry';
import { membersOf, ProofError } from './failure';
import { Frontier, leafHash } from './tree';

const FORMAT = 'readback-export-1';

/** An export's first line. */
export const exportHeader = (checkpoint: string): string => canonical({ checkpoint, format: FORMAT });

/** An export's line for one entry: the entry's canonical form. */
export const exportLine = (entry: Omit<ProvenEntry, 'event'>, canonicalEvent: string): string =>
  `{"event":${canonicalEvent},"id":"${entry.id}","publisher":${canonical(entry.publisher)},"recorded_at":"${entry.recorded_at}","role":"${entry.role}","seq":${entry.seq},"workspace":"${entry.workspace}"}`;

/** Checks an export line by line, in constant memory. No entry is proven until `finish` has returned. */
export class ExportVerifier {
  readonly checkpoint: Checkpoint;
  private readonly workspace: string;
  private readonly tree = new Frontier();
  private time = '';

  /** `kept` is a verified checkpoint from earlier, which the export must extend. */
  constructor(
    header: string,
    key: string,
    private readonly kept?: Checkpoint,
  ) {
    const { checkpoint } = membersOf(header, 'the first line');
    if (typeof checkpoint !== 'string' || header !== exportHeader(checkpoint))
      throw new ProofError('malformed', `the first line is not the header of a ${FORMAT} file`);
    this.checkpoint = verifyCheckpoint(checkpoint, key);
    this.workspace = workspaceOf(this.checkpoint);
    const { size } = this.checkpoint;
    if (size === 0) throw new ProofError('incomplete', 'the export is of an empty log');
    if (kept && kept.size > size)
      throw new ProofError(
        'incomplete',
        `the export ends at ${size} entries, and the kept checkpoint has ${kept.size}`,
      );
  }

  /** The next entry, and its event's canonical text. */
  add(line: string): { entry: ProvenEntry; text: string } {
    const { tree, kept } = this;
    const seq = tree.size;
    const refuse = (why: string) => new ProofError('bad_entry', `seq ${seq} ${why}`);
    if (seq === this.checkpoint.size) throw refuse("is past the checkpoint's end");
    const entry = membersOf(line, `the line of seq ${seq}`);
    if (!isEntry(entry)) throw refuse('is not an entry');
    if (entry.seq !== seq) throw refuse(`is missing or out of order: seq ${entry.seq} is in its place`);
    const text = canonical(entry.event);
    if (entry.workspace !== this.workspace || sha256(entryText(entry, text)) !== entry.id)
      throw refuse('was changed: its content does not hash to its id');
    if (line !== exportLine(entry, text)) throw refuse('was reformatted or added to: its line is not canonical JSON');
    if (entry.recorded_at < this.time) throw refuse('is recorded earlier than the entry before it');
    this.time = entry.recorded_at;

    tree.append(leafHash(leafText(entry.id, entry.recorded_at, seq)));
    if (tree.size === kept?.size && tree.root() !== kept.root)
      throw new ProofError('bad_proof', `the first ${kept.size} entries are not those of the kept checkpoint`);
    return { entry, text };
  }

  finish(): void {
    const { size, root } = this.checkpoint;
    if (this.tree.size < size)
      throw new ProofError('incomplete', `the export was cut short: it has ${this.tree.size} of ${size} entries`);
    if (this.tree.root() !== root)
      throw new ProofError('bad_proof', "the entries do not give the checkpoint's root: an id or a time was changed");
  }
}
