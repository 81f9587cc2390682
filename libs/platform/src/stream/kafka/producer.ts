import { ReadbackError } from '@readback/contracts';
import kafkajs, { type Kafka } from 'kafkajs';
import { MAX_BATCH_BYTES, RECORD_OVERHEAD_BYTES } from './limits';

const ALL_REPLICAS = -1;
const REPLICATION_TIMEOUT_MS = 10_000;

export interface Outgoing {
  key: string;
  value: Buffer;
  headers: Record<string, string>;
}

function* batchesOf(records: Outgoing[]): Iterable<Outgoing[]> {
  let [batch, size] = [new Array<Outgoing>(), 0];
  for (const record of records) {
    const bytes = record.value.length + RECORD_OVERHEAD_BYTES;
    if (batch.length > 0 && size + bytes > MAX_BATCH_BYTES) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(record);
    size += bytes;
  }
  yield batch;
}

/** Writes to one topic. It connects when it is first used, and anew after a failure. */
export class Producer {
  private current?: { producer: kafkajs.Producer; connected: Promise<void>; users: number };

  constructor(
    private readonly kafka: Kafka,
    private readonly topic: string,
  ) {}

  /**
   * Resolves once every in-sync replica has the records, in order. A retry may write some of them twice, and after a
   * rejection any of them may still arrive.
   */
  async send(partition: number, records: Outgoing[]): Promise<void> {
    const session = (this.current ??= this.connect());
    session.users++;
    try {
      await session.connected;
      for (const batch of batchesOf(records)) {
        const answers = await session.producer.send({
          topic: this.topic,
          acks: ALL_REPLICAS,
          timeout: REPLICATION_TIMEOUT_MS,
          messages: batch.map((record) => ({ ...record, partition })),
        });
        // kafkajs drops, without an error, what is meant for a partition that it has not heard of.
        if (!answers.some((answer) => answer.partition === partition)) throw new Error('the partition has no leader');
      }
    } catch (cause) {
      if (this.current === session) this.current = undefined;
      throw new ReadbackError('unavailable', 'Kafka did not take the events; try again', { cause });
    } finally {
      if (--session.users === 0 && this.current !== session) await session.producer.disconnect();
    }
  }

  async close(): Promise<void> {
    const session = this.current;
    this.current = undefined;
    if (session?.users === 0) await session.producer.disconnect();
  }

  private connect() {
    const producer = this.kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    return { producer, connected: producer.connect(), users: 0 };
  }
}
