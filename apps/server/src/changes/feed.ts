import { Injectable } from '@nestjs/common';
import type { Change } from '@readback/contracts';
import { Database } from '@readback/platform';
import { PATIENCE_MS } from '../http/places';
import type { Caller } from '../http/route';
import { Shares } from '../http/shares';
import { Ledger } from '../ledger/ledger';
import { toEntry } from '../ledger/rows';
import { Trail } from '../trail/trail';
import { Commits } from '../views/commits';
import { entryFits, type Filter, gradeFits, wantsEntries, wantsGrades } from './filter';
import { GradeChanges, type Workspace } from './grade-changes';
import { endOf, entryPosition, idOf, lastWhole, type Position, positionOf } from './position';
import { heartbeat, textOf } from './server-sent';

const MIB = 2 ** 20;
/** The most entries that one round reads. */
const ROUND_ENTRIES = 1_000;
const FIRST_ROUND_ENTRIES = 16;
/** A single entry may change the grades of a whole run. */
const GRADES_PER_ENTRY = 20;
/** A round stops once it has this much to send, and the next reads less. */
const ROUND_LENGTH = MIB / 2;
/** What a round is counted as while it reads. */
const READING_BYTES = 4 * MIB;
const HEARTBEAT_MS = 10_000;

export interface Follower extends Workspace {
  caller: Caller;
  filter: Filter;
}

/** Leaves nothing of a round in memory but its text, since a slow reader keeps that for long. */
async function gather(changes: AsyncGenerator<Change, Position>): Promise<{ text: string; reached: Position }> {
  for (let text = ''; ;) {
    const { done, value } = await changes.next();
    if (done) return { text, reached: value };
    text += textOf(value);
    if (text.length >= ROUND_LENGTH) return { text, reached: positionOf(value.id) };
  }
}

/** Entries and grade changes, read from the tables at the follower's own pace, so that nothing is buffered or missed. */
@Injectable()
export class Feed {
  /** Rounds that are being read, or whose text has yet to be taken. */
  private readonly memory = new Shares('event streams', { all: 32 * MIB });

  constructor(
    private readonly database: Database,
    private readonly commits: Commits,
    private readonly trail: Trail,
    private readonly grades: GradeChanges,
  ) {}

  /** The stream's text. Ends when the signal aborts, the process stops or the follower's key is revoked. */
  async *follow(follower: Follower, start: Position, signal: AbortSignal): AsyncGenerator<string> {
    const { workspace } = follower;
    for (let [position, beatAt, span] = [start, 0, FIRST_ROUND_ENTRIES]; ;) {
      if (performance.now() >= beatAt) {
        yield heartbeat(idOf(position));
        beatAt = performance.now() + HEARTBEAT_MS;
      }
      const told = lastWhole(position);
      const { last, revoked } = await this.commits.until(
        workspace,
        beatAt - performance.now(),
        () => this.head(follower),
        (head) => head.revoked || head.last > told,
        signal,
      );
      if (revoked || signal.aborted || this.commits.stopping) return;
      if (last <= told) continue;

      const endTurn = await this.memory.queue(workspace, READING_BYTES, PATIENCE_MS);
      const changes = this.round(follower, position, Math.min(last, told + span), GRADES_PER_ENTRY * span);
      const { text, reached } = await gather(changes).finally(endTurn);
      position = reached;
      if (text.length >= ROUND_LENGTH) span = Math.ceil(span / 2);
      else if (text.length < ROUND_LENGTH / 2) span = Math.min(2 * span, ROUND_ENTRIES);
      const release = this.memory.charge(workspace, text.length);
      try {
        if (text) yield text;
      } finally {
        release();
      }
    }
  }

  /** One statement reads both, so that no entry after a key's revocation is sent on that key. */
  private async head({ ws, caller }: Follower): Promise<{ last: number; revoked: boolean }> {
    const [head] = await this.database.query<{ last: number; revoked: boolean }>(
      `select w.size - 1 as last, k.revoked_seq is not null as revoked
       from workspaces w join keys k on k.ws = w.id and k.id = $2 where w.id = $1`,
      [ws, caller.keyId],
    );
    return head ?? { last: -1, revoked: true };
  }

  /** Tells what comes after a position, up to an entry at most, and returns how far it came. */
  private async *round(
    follower: Follower,
    after: Position,
    upTo: number,
    limit: number,
  ): AsyncGenerator<Change, Position> {
    const { filter } = follower;
    const keys = wantsGrades(filter) ? await this.grades.keys(follower, after, upTo, limit) : [];
    const reached = keys.length === limit ? keys.at(-1)! : endOf(upTo);
    const entries = this.entries(follower, after.seq + 1, reached.seq);
    let entry = await entries.next();
    for await (const [position, claim] of this.grades.at(follower, keys)) {
      for (; !entry.done && entry.value.data.seq <= position.seq; entry = await entries.next()) yield entry.value;
      if (gradeFits(claim, filter)) yield { id: idOf(position), event: 'grade', data: claim };
    }
    for (; !entry.done; entry = await entries.next()) yield entry.value;
    return reached;
  }

  private async *entries(follower: Follower, first: number, last: number): AsyncGenerator<Change, void> {
    const { workspace, ws, caller, filter } = follower;
    if (!wantsEntries(filter)) return;
    for await (const page of new Ledger(this.database, ws).range(first, last + 1)) {
      for (const entry of page) {
        if (entryFits(entry.event, filter) && (await this.trail.mayRead(caller, follower, entry)))
          yield { id: idOf(entryPosition(entry.seq)), event: 'entry', data: toEntry(workspace, entry) };
      }
    }
  }
}
