import { Injectable } from '@nestjs/common';
import { type AsOf, isoTime, ReadbackError } from '@readback/contracts';
import { Database } from '@readback/platform';
import { setTimeout } from 'node:timers/promises';
import { entryAt } from '../ledger/rows';
import { Parameters } from '../schema/conditions';
import { plain } from '../schema/keys';
import { Stream } from '../stream/stream';
import { type Moment, readCursor } from './moment';

/** A watermark that is older than this is raised before a read reports it. */
const WATERMARK_LAG_MS = 1_000;
const TICK_WAIT_MS = 250;

interface Extent {
  ws: number;
  view: number | null;
  size: number;
  watermark: number;
  /** Of a replay: the size that it is to reach, and the time that it was asked for. */
  target?: number;
  moment?: number;
  /** The last entry up to `as_of`, and the time of the last up to `as_of_seq`. */
  seq_then: number | null;
  time_then: number | null;
}

const LIVE = 'select id as ws, view, size, watermark from workspaces where name = $1';
const NAMED = `select w.id as ws, v.id as view, v.size, v.watermark, v.target, v.moment
  from workspaces w left join views v on v.workspace = w.name and v.name = $2 where w.name = $1`;

/** Turns `as_of`, `as_of_seq`, `view` and `cursor` into a Moment. */
@Injectable()
export class Moments {
  /** Workspaces whose last tick is still on its way. Further ones would only pile up behind it. */
  private readonly overdue = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly stream: Stream,
  ) {}

  async of(workspace: string, query: AsOf & { cursor?: string } = {}): Promise<Moment> {
    const { as_of, as_of_seq, view: name } = query;
    if (as_of !== undefined && as_of_seq !== undefined)
      throw new ReadbackError('invalid_request', 'give as_of or as_of_seq, not both');
    const cursor = query.cursor === undefined ? undefined : readCursor(query.cursor);
    const now = Date.now();
    let extent = await this.extent(workspace, query);
    const wanted = Math.max(now - WATERMARK_LAG_MS, as_of !== undefined && as_of <= now ? Math.floor(as_of) : 0);
    if (name === undefined && !cursor && extent.watermark < wanted) {
      await this.tick(workspace);
      extent = await this.extent(workspace, query);
    }

    const { ws, view, size, watermark, target = size } = extent;
    if (view === null) throw new ReadbackError('not_found', 'view: no replay has this name');
    if (size < target)
      throw new ReadbackError(
        'conflict',
        `view: the replay is not finished; it has folded ${size} of ${target} entries`,
      );
    const seq = Math.min(size - 1, cursor?.seq ?? as_of_seq ?? extent.seq_then ?? size);
    const time = cursor?.time ?? as_of ?? (as_of_seq === undefined ? (extent.moment ?? now) : (extent.time_then ?? 0));
    return {
      workspace,
      ws,
      view,
      seq,
      time,
      after: cursor?.after,
      completeness: { as_of_seq: seq, watermark: isoTime(watermark) },
    };
  }

  /** The answer states its watermark, so it is right even if the stream does not answer. */
  private async tick(workspace: string): Promise<void> {
    if (this.overdue.has(workspace)) return;
    const ticked = this.stream.tick(workspace).catch(() => {});
    if ((await Promise.race([ticked, setTimeout(TICK_WAIT_MS, 'late', { ref: false })])) !== 'late') return;
    this.overdue.add(workspace);
    void ticked.then(() => this.overdue.delete(workspace));
  }

  /** One statement, so that a read of the past takes no more round trips than a read of the present. */
  private async extent(workspace: string, { view: name, as_of, as_of_seq }: AsOf): Promise<Extent> {
    const { values, bind } = new Parameters();
    values.push(workspace, ...(name === undefined ? [] : [plain(name)]));
    const seq = as_of === undefined ? 'null' : `seq_as_of(ws, size, ${bind(Math.floor(as_of))})`;
    const time =
      as_of_seq === undefined
        ? 'null'
        : `(select recorded_at from ${entryAt('x.ws', `least(${bind(as_of_seq)}, x.size - 1)`)})`;
    const [extent] = await this.database.query<Extent>(
      `select x.*, ${seq} as seq_then, ${time} as time_then from (${name === undefined ? LIVE : NAMED}) x`,
      values,
    );
    if (!extent) throw new ReadbackError('unavailable', 'the workspace is not in the database yet; try again');
    return extent;
  }
}
