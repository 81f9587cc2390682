import { Injectable } from '@nestjs/common';
import { type CitationCheck, ReadbackError } from '@readback/contracts';
import type { Judgement } from '@readback/domain';
import { Database } from '@readback/platform';
import { Artifacts, type Upload } from '../artifacts/artifacts';
import { Ledger } from '../ledger/ledger';
import { logFailure } from '../telemetry/log';
import { Commits } from '../views/commits';
import { Needle } from './citations/finder';
import { keepingLease } from './citations/keep-lease';
import { searchBytes } from './citations/search-bytes';
import { artifactsOf, searchEvent } from './citations/search-event';
import type { Search } from './citations/search-text';
import type { Lease } from './due-checks';

/** Why a read failed that may succeed later. The texts are fixed, so that an outage is recorded once. */
function reasonOf(error: unknown): string {
  const code = error instanceof ReadbackError ? error.code : undefined;
  if (code === 'not_found') return 'the source, or the artifact that holds its value, is not in the ledger';
  return code === 'damaged' ? 'the stored artifact is damaged or missing' : 'the source cannot be reached';
}

/** Reads whether a cited source holds a text. */
@Injectable()
export class CitationReader {
  constructor(
    private readonly database: Database,
    private readonly artifacts: Artifacts,
    private readonly commits: Commits,
  ) {}

  /** `expired` marks an inconclusive read that is final. Rejects only if the process stops first. */
  async read(lease: Lease, check: CitationCheck): Promise<Judgement & { expired?: true }> {
    try {
      const search = await keepingLease(this.database, lease, () => this.search(lease, check));
      if (search === 'found') return { outcome: 'match' };
      if (search === 'absent') return { outcome: 'mismatch', reason: 'the text is not in the source' };
      return { outcome: 'inconclusive', reason: search.doubt, expired: true };
    } catch (error) {
      if (this.commits.stopping) throw error;
      const reason = reasonOf(error);
      if (lease.lastReason !== JSON.stringify(reason)) logFailure('could not read a cited source', error);
      return { outcome: 'inconclusive', reason };
    }
  }

  private async search(lease: Lease, { source, contains }: CitationCheck): Promise<Search> {
    const needle = new Needle(contains);
    if (needle.text === '') return { doubt: 'the text to look for has no visible character' };
    if ('artifact' in source) return this.searchArtifact(lease, source.artifact, needle);

    const entry = await new Ledger(this.database, lease.ws).byId(source.event);
    if (!entry) throw new ReadbackError('not_found', `no event has the id ${source.event}`);
    let search = entry.event.type === 'artifact' ? 'absent' : await searchEvent(entry.event, contains, needle);
    for (const sha256 of artifactsOf(entry.event)) {
      const inArtifact = search === 'found' ? search : await this.searchArtifact(lease, sha256, needle);
      if (inArtifact !== 'absent') search = inArtifact;
    }
    return search;
  }

  private async searchArtifact({ workspace, ws }: Lease, sha256: string, needle: Needle): Promise<Search> {
    const upload = await this.artifacts.find({ ws }, sha256);
    if (!upload) throw new ReadbackError('not_found', `no artifact has the SHA-256 ${sha256}`);
    return searchBytes(() => this.chunksOf(workspace, upload), needle);
  }

  private async *chunksOf(workspace: string, upload: Upload): AsyncGenerator<Buffer> {
    for await (const chunk of await this.artifacts.read(workspace, upload)) {
      if (this.commits.stopping) throw new Error('the process stopped during the read of an artifact');
      yield chunk as Buffer;
    }
  }
}
