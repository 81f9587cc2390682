import { type EntryRole, type LedgerEvent, ReadbackError } from '@readback/contracts';
import { type Draft, type Objection, SEQUENCING_VERSION } from '@readback/domain';
import { type Incoming, MAX_BATCH_BYTES, type Outgoing, RECORD_OVERHEAD_BYTES } from '@readback/platform';
import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Installation } from '../../config/installation';

/** A record takes no more drafts once it has about this many characters, each of three bytes at most. */
const RECORD_LENGTH = 256 * 1024;

/** A record of the log. Its value is a line of JSON, and then the canonical text of each draft on a line of its own. */
export interface LogRecord {
  workspace: string;
  /** One run of one process. */
  sender: string;
  /** Rises with each record that the sender writes to a partition. */
  serial: number;
  /** The sender waits to hear the fates. */
  reply: boolean;
  tick: boolean;
  drafts: Draft[];
}

type Heading = Omit<LogRecord, 'drafts'> & {
  sequencing: number;
  drafts: [id: string, publisher: string, role: EntryRole, objection?: Objection][];
};

const lengthOf = ({ text, publisher, objection }: Draft): number =>
  128 + text.length + 2 * (publisher.length + (objection?.message.length ?? 0));

/** Drafts in order, in as many parts as need a record each. No drafts are one part. */
export function split(drafts: Draft[]): Draft[][] {
  const parts: Draft[][] = [[]];
  let length = 0;
  for (const draft of drafts) {
    const own = lengthOf(draft);
    if (own > RECORD_LENGTH) refuseUnlessItFits(draft);
    if (length > 0 && length + own > RECORD_LENGTH) {
      parts.push([]);
      length = 0;
    }
    parts.at(-1)!.push(draft);
    length += own;
  }
  return parts;
}

function refuseUnlessItFits({ text, publisher, objection }: Draft): void {
  const bytes = Buffer.byteLength(text) + Buffer.byteLength(JSON.stringify([publisher, objection]));
  if (bytes > MAX_BATCH_BYTES - 2 * RECORD_OVERHEAD_BYTES)
    throw new ReadbackError('too_large', `an event of ${bytes} bytes does not fit into a record of the stream`);
}

/** Writes and reads records under a MAC of their content, topic and partition, by a key of the installation. */
export class RecordCodec {
  private readonly key: Buffer;

  constructor(
    installation: Installation,
    private readonly topic: string,
  ) {
    this.key = installation.key('stream record');
  }

  encode(partition: number, record: LogRecord): Outgoing {
    const heading: Heading = {
      sequencing: SEQUENCING_VERSION,
      ...record,
      drafts: record.drafts.map(({ id, publisher, role, objection }) =>
        objection ? [id, publisher, role, objection] : [id, publisher, role],
      ),
    };
    const value = Buffer.from([JSON.stringify(heading), ...record.drafts.map(({ text }) => text)].join('\n'));
    return { key: record.workspace, value, headers: { mac: this.mac(partition, value) } };
  }

  /** Undefined unless this installation wrote the record for this partition. Throws if a later release did. */
  decode(partition: number, { value, headers: { mac } }: Pick<Incoming, 'value' | 'headers'>): LogRecord | undefined {
    if (!value || !mac || Array.isArray(mac)) return undefined;
    const [given, expected] = [Buffer.from(mac), Buffer.from(this.mac(partition, value))];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;

    const lines = value.toString().split('\n');
    const { sequencing, ...heading } = JSON.parse(lines[0]!) as Heading;
    if (sequencing !== SEQUENCING_VERSION)
      throw new Error(`a record needs version ${sequencing} of the sequencing rules: upgrade this process`);
    const drafts = heading.drafts.map(([id, publisher, role, objection], at): Draft => {
      const text = lines[at + 1]!;
      return { id, publisher, role, event: JSON.parse(text) as LedgerEvent, text, objection };
    });
    return { ...heading, drafts };
  }

  private mac(partition: number, value: Buffer): string {
    return createHmac('sha256', this.key).update(`${this.topic}\n${partition}\n`).update(value).digest('base64');
  }
}
