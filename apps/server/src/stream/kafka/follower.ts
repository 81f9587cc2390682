import { Inject, Injectable } from '@nestjs/common';
import { type Consumer, Database, type Delivery, type KafkaClient, type Position, type Sql } from '@readback/platform';
import { Installation } from '../../config/installation';
import { Projector } from '../../projector/projector';
import { StreamMetrics } from './metrics';
import { type LogRecord, RecordCodec } from './record';
import { channelOf, pack, payloadsOf, type Reply } from './replies';
import { KAFKA } from './token';

type Delivered = LogRecord & { offset: number; time: number };

/** What the database knows of the senders and workspaces of a delivery. */
interface Known {
  serials: Record<string, number> | null;
  restored: Record<string, number> | null;
}

const ADVANCE = `
  update stream_positions set next = $3, time = $4 where partition = $1 and next = $2
  returning
    (select json_object_agg(sender, serial) from stream_senders where partition = $1 and sender = any($5)) as serials,
    (select json_object_agg(workspace, restored_to) from stream_pins where workspace = any($6)) as restored`;

const CONCLUDE = `
  with senders as (
    insert into stream_senders select $1, * from unnest($2::text[], $3::bigint[])
    on conflict (partition, sender) do update set serial = excluded.serial
  ), pins as (
    insert into stream_pins (workspace, partition) select unnest($4::text[]), $1 on conflict do nothing
  )
  select pg_notify(channel, payload) from unnest($5::text[], $6::text[]) as replies (channel, payload)`;

function listIn<T>(lists: Map<string, T[]>, key: string): T[] {
  if (!lists.has(key)) lists.set(key, []);
  return lists.get(key)!;
}

/** The reading end of the log: each delivery is projected in one transaction, with the position after it. */
@Injectable()
export class Follower {
  private readonly codec: RecordCodec;

  constructor(
    @Inject(KAFKA) private readonly kafka: KafkaClient,
    private readonly database: Database,
    private readonly projector: Projector,
    private readonly metrics: StreamMetrics,
    installation: Installation,
  ) {
    this.codec = new RecordCodec(installation, kafka.topic);
  }

  /** Joins the projectors' group. */
  follow(): Consumer {
    const { topic } = this.kafka;
    const consumer = this.kafka.consumer({
      topic,
      groupId: `${topic}.projector`,
      position: (partition) => this.position(partition),
      handle: (delivery) => this.handle(delivery),
      ...this.metrics.watching('log'),
    });
    consumer.start();
    return consumer;
  }

  private async position(partition: number): Promise<Position> {
    await this.database.query('insert into stream_positions values ($1, 0) on conflict do nothing', [partition]);
    const text = 'select next, time from stream_positions where partition = $1';
    return (await this.database.query<Position>(text, [partition]))[0]!;
  }

  private async handle(delivery: Delivery): Promise<void> {
    const { partition } = delivery;
    const genuine = delivery.records.flatMap(({ offset, time, ...message }): Delivered[] => {
      const record = this.codec.decode(partition, message);
      return record ? [{ ...record, offset, time }] : [];
    });

    const repeated = await this.projector.transaction(async (project, transaction) => {
      const { serials, restored } = await this.advance(transaction.prepared, delivery, genuine);
      const byWorkspace = new Map<string, Delivered[]>();
      let repeats = 0;
      for (const record of genuine) {
        if (record.serial <= (serials.get(record.sender) ?? 0)) {
          repeats++;
          continue;
        }
        serials.set(record.sender, record.serial);
        if (record.offset >= (restored.get(record.workspace) ?? 0)) listIn(byWorkspace, record.workspace).push(record);
      }

      const replies = new Map<string, Reply[]>();
      for (const [workspace, records] of byWorkspace) {
        const fates = await project(workspace, records);
        records.forEach(({ reply, sender, serial, drafts }, at) => {
          if (reply) listIn(replies, sender).push([serial, pack(drafts, fates[at]!)]);
        });
      }

      const notes = [...replies].flatMap(([sender, own]) => payloadsOf(own).map((payload) => ({ sender, payload })));
      await transaction.prepared.query(CONCLUDE, [
        partition,
        [...serials.keys()],
        [...serials.values()],
        [...byWorkspace.keys()].filter((workspace) => !restored.has(workspace)),
        notes.map(({ sender }) => channelOf(sender)),
        notes.map(({ payload }) => payload),
      ]);
      return repeats;
    });

    this.metrics.batches.observe({ source: 'log' }, delivery.records.length);
    this.metrics.skipped.inc({ reason: 'forged' }, delivery.records.length - genuine.length);
    this.metrics.skipped.inc({ reason: 'repeated' }, repeated);
  }

  /** The fence: of two projectors that hold the same records, the second waits here and then finds the position moved. */
  private async advance(transaction: Sql, { partition, from, to }: Delivery, records: Delivered[]) {
    const distinct = (field: 'sender' | 'workspace') => [...new Set(records.map((record) => record[field]))];
    const values = [partition, from, to.next, to.time, distinct('sender'), distinct('workspace')];
    const [known] = await transaction.query<Known>(ADVANCE, values);
    if (!known) throw new Error('another projector has moved its position');
    return {
      serials: new Map(Object.entries(known.serials ?? {})),
      /** Has every workspace that is pinned. */
      restored: new Map(Object.entries(known.restored ?? {})),
    };
  }
}
