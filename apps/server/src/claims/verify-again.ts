import { Injectable } from '@nestjs/common';
import { type Claim, instantOf, isoTime, ReadbackError } from '@readback/contracts';
import { draftOf, is, ownRun, posOf, type Publisher } from '@readback/domain';
import { Database } from '@readback/platform';
import { randomUUID } from 'node:crypto';
import { Ledger } from '../ledger/ledger';
import { collect } from '../ledger/rows';
import { Stream } from '../stream/stream';
import { Commits } from '../views/commits';
import { Moments } from '../moments/moments';
import { Claims } from './claims';

/** Asks for a claim's checks to be read again. The request is an event, so due checks stay a function of the log. */
@Injectable()
export class VerifyAgain {
  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
    private readonly commits: Commits,
    private readonly moments: Moments,
    private readonly claims: Claims,
  ) {}

  /** True once each check has been read, false if `waitMs` ran out first. */
  async request(by: Publisher, id: string, waitMs: number, signal: AbortSignal): Promise<boolean> {
    const { workspace } = by;
    const before = await this.moments.of(workspace);
    const claim = await this.claims.get(before, id);
    const checks = new Set(
      claim.checks.filter(({ entity }) => entity !== undefined).map((check) => JSON.stringify(check)),
    ).size;
    if (checks === 0) throw new ReadbackError('conflict', 'this claim has no check that can be read');

    const event = {
      type: 'verification_request',
      claim: id,
      run: claim.run,
      event_ts: isoTime(Date.now()),
      idempotency_key: randomUUID(),
    } as const;
    const [request] = await this.stream.enter(workspace, [draftOf(by, event)]);
    const ledger = new Ledger(this.database, before.ws);
    const [entry] = await collect(ledger.at([request!.seq]));
    const isRead = async () => {
      const later = await collect(ledger.ofRuns([claim.run ?? ownRun(id)], Number.MAX_SAFE_INTEGER, request!.seq));
      const reads = later
        .filter((item) => is(item, 'verification'))
        .filter(({ event }) => event.claim === id && instantOf(event.read_at) >= entry!.recordedAt);
      return new Set(reads.map(({ event }) => JSON.stringify(event.check))).size >= checks;
    };
    // A read is recorded as its check stops being due, so this order of questions cannot miss it.
    if (!(await this.isDue(workspace, claim)) && !(await isRead())) {
      throw new ReadbackError('conflict', 'this claim is too old to read back: the state may rightly have moved on');
    }
    return this.commits.until(workspace, waitMs, isRead, Boolean, signal);
  }

  private async isDue(workspace: string, { id, seq }: Claim): Promise<boolean> {
    const text = `select from checks where pos >= $2 and pos < $3 and workspace = $1 and strpos(task, $4) > 0 limit 1`;
    return (await this.database.query(text, [workspace, posOf(seq), posOf(seq + 1), id])).length > 0;
  }
}
