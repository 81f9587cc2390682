import { Injectable } from '@nestjs/common';
import { type AsOf, isoTime, ReadbackError } from '@readback/contracts';
import { Database } from '@readback/platform';
import { setTimeout } from 'node:timers/promises';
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
}

/** Turns `as_of`, `as_of_seq`, `view` and `cursor` into a Moment. */
@Injectable()
export class Moments {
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
    let extent = await this.extent(workspace, name);
    const wanted = Math.max(now - WATERMARK_LAG_MS, as_of !== undefined && as_of <= now ? Math.floor(as_of) : 0);
    if (name === undefined && !cursor && extent.watermark < wanted) {
      // The answer states its watermark, so it is right even if the stream does not answer.
      await Promise.race([
        this.stream.tick(workspace).catch(() => {}),
        setTimeout(TICK_WAIT_MS, undefined, { ref: false }),
      ]);
      extent = await this.extent(workspace, name);
    }

    const { ws, view, size, watermark } = extent;
    if (view === null) throw new ReadbackError('not_found', 'view: no replay has this name');
    const seq = Math.min(
      size - 1,
      cursor?.seq ?? as_of_seq ?? (as_of === undefined ? size : await this.seqAsOf(extent, as_of)),
    );
    const time =
      cursor?.time ??
      as_of ??
      (as_of_seq !== undefined ? await this.timeOf(ws, seq) : name === undefined ? now : watermark);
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

  private async extent(workspace: string, name: string | undefined): Promise<Extent> {
    const [extent] = await (name === undefined
      ? this.database.query<Extent>('select id as ws, view, size, watermark from workspaces where name = $1', [
          workspace,
        ])
      : this.database.query<Extent>(
          `select w.id as ws, v.id as view, v.size, v.watermark
           from workspaces w left join views v on v.workspace = w.name and v.name = $2 where w.name = $1`,
          [workspace, plain(name)],
        ));
    if (!extent) throw new ReadbackError('unavailable', 'the workspace is not in the database yet; try again');
    return extent;
  }

  private async seqAsOf({ ws, size }: Extent, time: number): Promise<number> {
    return (
      await this.database.query<{ seq: number }>('select seq_as_of($1, $2, $3) as seq', [ws, size, Math.floor(time)])
    )[0]!.seq;
  }

  private async timeOf(ws: number, seq: number): Promise<number> {
    const [entry] = await this.database.query<{ recorded_at: number }>(
      'select recorded_at from entries where ws = $1 and seq = $2',
      [ws, seq],
    );
    return entry?.recorded_at ?? 0;
  }
}
