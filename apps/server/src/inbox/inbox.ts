import { checkBrackets, LIMITS, ReadbackError } from '@readback/contracts';
import type { Draft } from '@readback/domain';
import { type Bounds, type Delivery, type Incoming, INFLATED_BYTES, type Position } from '@readback/platform';
import type { ConfigFile } from '../config/config-file';
import type { Envelope } from '../ingest/envelope';
import type { Ingest } from '../ingest/ingest';
import { envelopeOfMessage } from '../ingest/message';
import type { Metrics } from '../telemetry/metrics';
import type { StreamMetrics } from '../stream/kafka/metrics';
import { APPEND_LIMITS, weightOf } from '../stream/stream';
import { contentOf, type Place, refusalAt } from './refusal';

export type InboxConfig = ConfigFile['inboxes'][number];

export interface InboxPorts {
  ingest: Ingest;
  metrics: Metrics;
  streamMetrics: StreamMetrics;
  /** Resolves once the drafts are durable in the log of a workspace that exists. */
  queue(workspace: string, drafts: Draft[]): Promise<void>;
}

const MIB = 2 ** 20;

function envelopeOf({ value, headers, oversized }: Incoming): Envelope {
  if (oversized)
    throw new ReadbackError('too_large', `the record's batch inflates to more than ${INFLATED_BYTES / MIB} MiB`);
  if (!value) throw new ReadbackError('invalid_request', 'the record has no value');
  if (value.length > LIMITS.requestBytes)
    throw new ReadbackError('too_large', `a record may have at most ${LIMITS.requestBytes / MIB} MiB`);
  checkBrackets(value);
  return envelopeOfMessage(headers, value);
}

/** One topic, whose records are held to the same rules as its publisher's requests would be. */
export class Inbox {
  constructor(
    private readonly config: InboxConfig,
    /** What metrics call it. */
    private readonly source: string,
    private readonly ports: InboxPorts,
  ) {}

  /** Goes on from the group's offset. Records that were deleted unread leave a refusal, so the gap is on record. */
  async resume(partition: number, { low, high }: Bounds, committed = low): Promise<Position> {
    if (committed < low) {
      const message = `offsets ${committed} to ${low - 1} were deleted from the topic before they were read`;
      const gap = refusalAt(this.place(partition, committed), this.config, { code: 'not_found', message });
      await this.ports.queue(this.config.workspace, [gap]);
    }
    return { next: committed < low || committed > high ? low : committed };
  }

  async receive({ partition, records }: Delivery): Promise<void> {
    let [drafts, weight] = [new Array<Draft>(), 0];
    for (const record of records) {
      const own = this.draftsOf(this.place(partition, record.offset), record);
      drafts.push(...own);
      weight += weightOf(own);
      if (drafts.length === 0 || (weight < APPEND_LIMITS.group && record !== records.at(-1))) continue;
      await this.ports.queue(this.config.workspace, drafts);
      [drafts, weight] = [[], 0];
    }
    this.ports.streamMetrics.batches.observe({ source: this.source }, records.length);
  }

  private draftsOf(place: Place, record: Incoming): Draft[] {
    const { ingest, metrics, streamMetrics } = this.ports;
    let envelope: Envelope;
    try {
      envelope = envelopeOf(record);
    } catch (error) {
      if (!(error instanceof ReadbackError)) throw error;
      streamMetrics.skipped.inc({ reason: 'unreadable' });
      return [refusalAt(place, this.config, error, record.value ? { content: contentOf(record.value) } : undefined)];
    }
    const { items, agent } = envelope;
    let refusals = 0;
    const drafts = items.map((item, index) => {
      const outcome = item instanceof ReadbackError ? item : ingest.draft(this.config, item, agent);
      if (!(outcome instanceof ReadbackError) && !outcome.objection) return outcome;
      const [{ code, message }, id] = outcome instanceof ReadbackError ? [outcome] : [outcome.objection!, outcome.id];
      refusals++;
      metrics.items.inc({ outcome: code });
      const objection = { code, message: items.length > 1 ? `items[${index}]: ${message}` : message };
      return refusalAt(
        place,
        this.config,
        objection,
        item instanceof ReadbackError ? undefined : { content: item, id },
      );
    });
    metrics.items.inc({ outcome: 'queued' }, drafts.length - refusals);
    return drafts;
  }

  private place(partition: number, offset: number): Place {
    return { topic: this.config.topic, partition, offset: String(offset) };
  }
}
