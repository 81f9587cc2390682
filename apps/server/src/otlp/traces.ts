import { Injectable } from '@nestjs/common';
import { type ItemInput, type Json, ReadbackError } from '@readback/contracts';
import { translateTraces, type Unused } from '@readback/formats';
import { Ingest, type Sender } from '../ingest/ingest';
import { LargeValues } from '../intake/large-values';
import { Resends } from '../intake/resends';

/** A request of any size is published in parts, so that no commit takes long. */
const PART_ITEMS = 2_000;

const spanOf = ({ metadata }: ItemInput) => metadata as { trace_id: string; span_id: string };
const spanKeyOf = (item: ItemInput) => spanOf(item).trace_id + spanOf(item).span_id;

@Injectable()
export class Traces {
  constructor(
    private readonly ingest: Ingest,
    private readonly largeValues: LargeValues,
    private readonly resends: Resends,
  ) {}

  /** Gives one entry for each span that was rejected. After a failure the whole request is safe to send again. */
  async receive(sender: Sender, request: Json): Promise<Unused[]> {
    const { items, unused } = translateTraces(request);
    const rejected = new Map<string, Unused>();
    for (let start = 0; start < items.length; start += PART_ITEMS) {
      const part = await this.largeValues.moveOut(sender, items.slice(start, start + PART_ITEMS));
      await this.keepRuns(sender, part);
      const { answer } = await this.ingest.publish(sender, { items: part });
      for (const { index, code, message, retryable } of answer.rejected) {
        if (retryable) throw new ReadbackError(code, message);
        rejected.set(spanKeyOf(part[index]!), { where: `span ${spanOf(part[index]!).span_id}`, reason: message });
      }
    }
    return [...unused, ...rejected.values()];
  }

  /** A collector may resend a span with or without the parent that names its conversation: it stays in its first run. */
  private async keepRuns(sender: Sender, items: ItemInput[]): Promise<void> {
    const keyBySpan = new Map(items.map((item) => [spanKeyOf(item), item.idempotency_key!]));
    const firsts = await this.resends.firstEntries(sender, [...keyBySpan.values()]);
    if (firsts.size === 0) return;
    for (const item of items) item.run = firsts.get(keyBySpan.get(spanKeyOf(item))!)?.event.run ?? item.run;
  }
}
