import { Injectable } from '@nestjs/common';
import type { Change } from '@readback/contracts';
import { Database } from '@readback/platform';
import type { Caller } from '../http/route';
import { Ledger } from '../ledger/ledger';
import { toEntry } from '../ledger/rows';
import { Trail } from '../ledger/trail';
import { Commits } from '../views/commits';
import { entryFits, type Filter, gradeFits, wantsEntries, wantsGrades } from './filter';
import { GradeChanges, type Workspace } from './grade-changes';
import { endOf, entryPosition, idOf, lastWhole, type Position } from './position';

/** What one round reads. A single entry may change the grades of a whole run. */
const ROUND_ENTRIES = 1_000;
const ROUND_GRADES = 20_000;
const HEARTBEAT_MS = 10_000;

export interface Follower extends Workspace {
  caller: Caller;
  filter: Filter;
}

/** A message with only an id is a heartbeat: nothing before that id is left to tell. */
export type Message = Change | { id: string };

/** Entries and grade changes, read from the tables at the follower's own pace, so that nothing is buffered or missed. */
@Injectable()
export class Feed {
  constructor(
    private readonly database: Database,
    private readonly commits: Commits,
    private readonly trail: Trail,
    private readonly grades: GradeChanges,
  ) {}

  /** Ends when the signal aborts, the process stops or the follower's key is revoked. */
  async *follow(follower: Follower, start: Position, signal: AbortSignal): AsyncGenerator<Message> {
    for (let [position, beatAt] = [start, 0]; ;) {
      if (performance.now() >= beatAt) {
        yield { id: idOf(position) };
        beatAt = performance.now() + HEARTBEAT_MS;
      }
      const told = lastWhole(position);
      const { last, revoked } = await this.commits.until(
        follower.workspace,
        beatAt - performance.now(),
        () => this.head(follower),
        (head) => head.revoked || head.last > told,
        signal,
      );
      if (revoked || signal.aborted || this.commits.stopping) return;
      if (last > told) position = yield* this.round(follower, position, Math.min(last, told + ROUND_ENTRIES));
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
  private async *round(follower: Follower, after: Position, upTo: number): AsyncGenerator<Change, Position> {
    const { filter } = follower;
    const keys = wantsGrades(filter) ? await this.grades.keys(follower, after, upTo, ROUND_GRADES) : [];
    const reached = keys.length === ROUND_GRADES ? keys.at(-1)! : endOf(upTo);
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
