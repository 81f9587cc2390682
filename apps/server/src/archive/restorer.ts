import { Injectable } from '@nestjs/common';
import type { RestoreReport } from '@readback/contracts';
import type { Publisher, Stored } from '@readback/domain';
import { Database } from '@readback/platform';
import { entryText } from '@readback/proof';
import { Projector } from '../projector/projector';
import { Stream } from '../stream/stream';
import type { Manifest } from './archive';
import { type Archived, ArchiveReader } from './read-archive';
import { resequence } from './resequence';
import { Sealer } from './sealer';
import { rememberSeal, sealOf } from './seals';
import { type Alias, StoredLog } from './stored-log';

export type OnProgress = (workspace: string, entries: number) => void;

/** Small seals share a transaction until it has about this much. */
const BATCH_BYTES = 1024 * 1024;
const ALIAS_BYTES = 100;
const EVENT_START = '{"event":'.length;

function storedOf({ seq, id, recordedAt, body }: Archived): Stored {
  const { event, ...origin } = JSON.parse(body) as Publisher & Pick<Stored, 'event'>;
  const text = body.slice(EVENT_START, EVENT_START - entryText(origin, '').length);
  return { seq, id, recordedAt, publisher: origin.publisher, role: origin.role, event, text };
}

/** Brings a database back from the archive and the stream. After an interruption it carries on where it stopped. */
@Injectable()
export class Restorer {
  constructor(
    private readonly database: Database,
    private readonly reader: ArchiveReader,
    private readonly projector: Projector,
    private readonly stream: Stream,
    private readonly sealer: Sealer,
  ) {}

  /** `lastSeals` has the number of each workspace's last seal. */
  async restore(lastSeals: Map<string, number>, onProgress: OnProgress): Promise<RestoreReport> {
    const seals = new Map<string, Manifest>();
    for (const [workspace, last] of lastSeals) seals.set(workspace, await this.reinstate(workspace, last, onProgress));
    const tail = await this.stream.catchUp(new Map([...seals].map(([name, { bookmark }]) => [name, bookmark])));

    const ledgers = await this.ledgers();
    if (ledgers.length === 0) throw new Error('there is nothing to restore in the archive or in Kafka');
    const workspaces = ledgers.map(({ workspace, size }) => {
      const seal = seals.get(workspace);
      return { workspace, sealed: seal?.size ?? 0, sealed_at: seal?.sealed_at ?? null, entries: size };
    });
    if (tail) for (const ledger of ledgers) await this.sealer.seal(ledger);
    return { workspaces, tail };
  }

  private ledgers(only?: string) {
    return this.database.query<{ workspace: string; ws: number; size: number }>(
      'select name as workspace, id as ws, size from workspaces where name = $1 or $1 is null order by name',
      [only ?? null],
    );
  }

  /** Ends the ledger exactly at its last seal, which it gives, unless an earlier run has taken it further. */
  private async reinstate(workspace: string, last: number, onProgress: OnProgress): Promise<Manifest> {
    const done = (await this.ledgers(workspace))[0]?.size ?? 0;
    let [entries, aliases, bytes] = [new Array<Stored>(), new Array<Alias>(), 0];
    // The next batch is read and checked while PostgreSQL takes this one.
    let storing = Promise.resolve();
    const store = async (floor?: number) => {
      await storing;
      storing = this.store(workspace, entries, aliases, floor, onProgress);
      storing.catch(() => {});
      [entries, aliases, bytes] = [[], [], 0];
    };

    let seal!: Manifest;
    try {
      for await (const piece of this.reader.read(workspace, last)) {
        if ('seal' in piece) seal = piece.seal;
        if ('aliases' in piece)
          [aliases, bytes] = [aliases.concat(piece.aliases), bytes + ALIAS_BYTES * piece.aliases.length];
        for (const entry of 'entries' in piece ? piece.entries : []) {
          if (entry.seq < done) continue;
          entries.push(storedOf(entry));
          bytes += entry.body.length;
        }
        if (bytes >= BATCH_BYTES) await store();
      }
      await store(seal.watermark);
    } finally {
      await storing;
    }

    const { ws } = (await this.ledgers(workspace))[0]!;
    await this.sealer.agreeing(new StoredLog(this.database, workspace, ws), seal);
    await rememberSeal(this.database, ws, sealOf(seal));
    return seal;
  }

  private async store(
    workspace: string,
    entries: Stored[],
    aliases: Alias[],
    floor: number | undefined,
    onProgress: OnProgress,
  ): Promise<void> {
    await this.projector.transaction(async (_project, transaction, reinstate) => {
      // A batch that a crash forgets is read again, and the commit that ends the restore waits for all before it.
      await transaction.query('set local synchronous_commit = off');
      await reinstate(workspace, (head) => resequence(head, entries, aliases, floor));
    });
    if (entries.length > 0) onProgress(workspace, entries.at(-1)!.seq + 1);
  }
}
