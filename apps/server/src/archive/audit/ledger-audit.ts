import type { AuditFault } from '@readback/contracts';
import type { Head } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { canonical, Frontier, leafHash } from '@readback/proof';
import { collect } from '../../ledger/rows';
import type { Manifest } from '../archive';
import { Damage } from '../damage';
import { leafOf, type RawEntry } from '../leaves';
import type { Archived, Piece } from '../read-archive';
import { isSame, type Seal, sealOf } from '../seals';
import type { Alias, StoredLog } from '../stored-log';

const faultOf = ({ part, seq, message }: Damage): AuditFault => ({ part, seq, message });

/** Walks a ledger from seq 0, beside its archive for as far as that goes. */
export class LedgerAudit {
  readonly faults: AuditFault[] = [];
  readonly tree = new Frontier();
  checkpoints = 0;
  private aliases = 0;
  private time = 0;
  private watermark = 0;
  private isKnownSealFound = false;

  /** `known` is the database's latest seal, read before the archive was listed. */
  constructor(
    private readonly sql: Sql,
    private readonly log: StoredLog,
    private readonly known: Seal | undefined,
    private readonly onProgress: (entries: number) => void,
  ) {}

  get isLedgerSound(): boolean {
    return !this.faults.some(({ part }) => part === 'ledger');
  }

  async run(archive: AsyncIterable<Piece>): Promise<void> {
    await this.noting(async () => {
      for await (const piece of archive) {
        if ('seal' in piece) this.seal(piece.seal);
        else if (!this.isLedgerSound) continue;
        else await this.noting(() => ('entries' in piece ? this.sealed(piece.entries) : this.aliased(piece.aliases)));
      }
      if (this.known && !this.isKnownSealFound)
        throw new Damage('archive', `the archive lacks seal ${this.known.number} as the database remembers it`);
    });
    if (this.isLedgerSound) await this.noting(() => this.unsealed());
  }

  private async noting(check: () => Promise<void>): Promise<void> {
    await check().catch((error: unknown) => {
      if (!(error instanceof Damage)) throw error;
      this.faults.push(faultOf(error));
    });
  }

  private seal(manifest: Manifest): void {
    this.checkpoints++;
    this.watermark = manifest.watermark;
    this.isKnownSealFound ||= isSame(this.known, sealOf(manifest));
  }

  private async walk(before: number, check?: (entry: RawEntry) => void): Promise<void> {
    for await (const entries of this.log.entries(this.tree.size, before)) {
      for (const entry of entries) {
        const { seq, recordedAt } = entry;
        check?.(entry);
        if (recordedAt < this.time || Number.isNaN(new Date(recordedAt).getTime()))
          throw new Damage('ledger', `the recorded_at of seq ${seq} does not follow that of the entry before`, seq);
        this.time = recordedAt;
        this.tree.append(leafHash(leafOf(entry)));
      }
      this.onProgress(this.tree.size);
    }
  }

  private sealed(archived: Archived[]): Promise<void> {
    const start = this.tree.size;
    return this.walk(start + archived.length, ({ seq, id, recordedAt }) => {
      const signed = archived[seq - start]!;
      if (id !== signed.id || recordedAt !== signed.recordedAt)
        throw new Damage(
          'ledger',
          `the ${id === signed.id ? 'recorded_at' : 'content'} of seq ${seq} is not what was signed`,
          seq,
        );
    });
  }

  private async aliased(archived: Alias[]): Promise<void> {
    const stored = await collect(this.log.aliases(this.aliases, (this.aliases += archived.length)));
    const lost = archived.find((alias, at) => canonical(alias) !== canonical(stored[at] ?? null));
    if (lost) throw new Damage('ledger', `an alias of seq ${lost.seq} is not as it was archived`, lost.seq);
  }

  private async unsealed(): Promise<void> {
    const sealed = this.tree.size;
    const [head] = await this.sql.query<Head>('select size, peaks, watermark from workspaces where id = $1', [
      this.log.ws,
    ]);
    const { size, peaks, watermark } = head!;
    if (size < sealed)
      throw new Damage('ledger', `the ledger ends at ${size} entries, and ${sealed} were signed`, size);
    await this.walk(size);
    if (peaks.join() !== this.tree.peaks.join()) {
      const which = size > sealed ? `: it, or the time of an entry from seq ${sealed} on, was changed` : '';
      throw new Damage('ledger', `the entries do not give the stored root${which}`, size > sealed ? sealed : undefined);
    }
    if (watermark < Math.max(this.watermark, this.time - 1)) throw new Damage('ledger', 'the watermark has gone back');
  }
}
