import { Injectable } from '@nestjs/common';
import { type AsOf, ReadbackError } from '@readback/contracts';
import type { Publisher } from '@readback/domain';
import { Database } from '@readback/platform';
import {
  canonical,
  consistencySpans,
  entryText,
  exportHeader,
  exportLine,
  hexToBase64,
  inclusionSpans,
  leafHash,
  leafText,
  provesConsistency,
  provesInclusion,
  readCheckpoint,
  type Receipt,
  sha256,
} from '@readback/proof';
import { Trail } from '../trail/trail';
import type { Moment } from '../moments/moment';
import { Damage } from './damage';
import { recordedText } from './leaves';
import { LogKeys } from './log-keys';
import { Sealer } from './sealer';
import { StoredLog } from './stored-log';

const disagreement = () =>
  new Damage('ledger', 'the database disagrees with the signed checkpoint: run "readback audit"');

/** Checkpoints, and proofs that lead to them. A checkpoint of any size is signed only once a seal is shown to extend it. */
@Injectable()
export class Proofs {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly keys: LogKeys,
    private readonly trail: Trail,
  ) {}

  /** Of exactly the entries up to the moment. */
  async checkpoint(moment: Moment): Promise<string> {
    const size = moment.seq + 1;
    if (size === 0) throw new ReadbackError('not_found', 'nothing had been recorded by then');
    const seal = await this.sealer.covering(moment, size);
    if (seal.size === size) return seal.checkpoint;
    const [root, ...proof] = await this.log(moment).hashes([
      { start: 0, end: size },
      ...consistencySpans(size, seal.size),
    ]);
    const head = { size, root: root! };
    if (!provesConsistency(head, this.keys.open(moment.workspace, seal.checkpoint), proof)) throw disagreement();
    return this.keys.sign(moment.workspace, head);
  }

  async consistency(moment: Moment, from: number, to = moment.seq + 1) {
    if (to > moment.seq + 1)
      throw new ReadbackError('invalid_request', `to: the log has only ${moment.seq + 1} entries`);
    if (from > to) throw new ReadbackError('invalid_request', `from: must be at most ${to}, the size of the newer log`);
    return { proof: (await this.log(moment).hashes(consistencySpans(from, to))).map(hexToBase64), from, to };
  }

  /** Under the latest seal, or under the moment's own checkpoint if `asked` names one. */
  async receipt(reader: Publisher, moment: Moment, asked: AsOf, id: string): Promise<Receipt> {
    const found = await this.trail.get(reader, moment, id);
    const { seq: index } = found;
    const checkpoint =
      (asked.as_of ?? asked.as_of_seq ?? asked.view) === undefined
        ? (await this.sealer.covering(moment, index + 1)).checkpoint
        : await this.checkpoint(moment);
    const head = readCheckpoint(checkpoint);
    const proof = await this.log(moment).hashes(inclusionSpans(index, head.size));
    const entry = entryText(found, canonical(found.event));
    const leaf = leafText(sha256(entry), found.recorded_at, index);
    if (!provesInclusion(leafHash(leaf), index, head, proof)) throw disagreement();
    return { entry, leaf, index, proof: proof.map(hexToBase64), checkpoint };
  }

  /** The export's text, a page at a time. `checkpoint` is the moment's. */
  async *export(moment: Moment, checkpoint: string): AsyncGenerator<string> {
    const { workspace } = moment;
    yield `${exportHeader(checkpoint)}\n`;
    for await (const entries of this.log(moment).entries(0, moment.seq + 1)) {
      let lines = '';
      for (const { seq, id, recordedAt, publisher, role, text } of entries)
        lines += `${exportLine({ seq, id, recorded_at: recordedText(recordedAt), publisher, role, workspace }, text)}\n`;
      yield lines;
    }
  }

  private log({ workspace, ws }: Moment): StoredLog {
    return new StoredLog(this.database, workspace, ws);
  }
}
