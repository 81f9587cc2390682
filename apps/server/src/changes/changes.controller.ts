import { Controller, type OnModuleDestroy } from '@nestjs/common';
import { changeRoutes, ReadbackError } from '@readback/contracts';
import { Places } from '../http/places';
import { type Call, Called, Route } from '../http/route';
import { takeOver } from '../http/take-over';
import { logFailure } from '../telemetry/log';
import { Moments } from '../moments/moments';
import { Feed } from './feed';
import { wantsEntries, wantsGrades } from './filter';
import { endOf, positionOf } from './position';
import { EVENT_STREAM_HEADERS, sendEvents } from './server-sent';

const isOverload = (error: unknown) => error instanceof ReadbackError && error.code === 'overloaded';

@Controller()
export class ChangesController implements OnModuleDestroy {
  private readonly places = new Places('event streams', { all: 512, workspace: 128 });
  private readonly open = new Set<AbortController>();

  constructor(
    private readonly feed: Feed,
    private readonly moments: Moments,
  ) {}

  onModuleDestroy(): void {
    this.open.forEach((stream) => stream.abort());
  }

  @Route(changeRoutes.stream)
  async stream(@Called() { caller, query: filter, request, reply }: Call<typeof changeRoutes.stream>) {
    if (!wantsEntries(filter) && !wantsGrades(filter))
      throw new ReadbackError('invalid_request', 'one filter is only for entries, and another only for grades');
    const { workspace, ws, seq } = await this.moments.of(caller.workspace);
    const lastId = request.headers['last-event-id'];
    const start = lastId ? positionOf(String(lastId)) : endOf(filter.after_seq ?? seq);
    if (start.seq > seq)
      throw new ReadbackError('conflict', `the stream cannot start after ${start.seq}: the ledger ends at ${seq}`);

    await this.places.hold(workspace, async () => {
      const response = takeOver(reply, EVENT_STREAM_HEADERS);
      if (request.method === 'HEAD' || response.closed) return void response.end();
      const stream = new AbortController();
      response.once('close', () => stream.abort());
      this.open.add(stream);
      await sendEvents(
        response,
        this.feed.follow({ workspace, ws, caller, filter }, start, stream.signal),
        stream.signal,
      )
        .catch((error: unknown) => isOverload(error) || logFailure('an event stream was cut off', error))
        .finally(() => this.open.delete(stream));
    });
  }
}
