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

const notTaken = (cause?: unknown) =>
  new ReadbackError('unavailable', 'Kafka did not take the events; try again', { cause });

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
    for (const batch of batchesOf(records)) {
      // A new connection has heard of a partition that was just added.
      if (!(await this.write(partition, batch)) && !(await this.write(partition, batch))) throw notTaken();
    }
  }

  async close(): Promise<void> {
    const session = this.current;
    this.current = undefined;
    if (session?.users === 0) await session.producer.disconnect();
  }

  /** False if kafkajs has not heard of the partition, in which case it drops the batch without an error. */
  private async write(partition: number, batch: Outgoing[]): Promise<boolean> {
    const session = (this.current ??= this.connect());
    let isWritten = false;
    session.users++;
    try {
      await session.connected;
      const answers = await session.producer.send({
        topic: this.topic,
        acks: ALL_REPLICAS,
        timeout: REPLICATION_TIMEOUT_MS,
        messages: batch.map((record) => ({ ...record, partition })),
      });
      isWritten = answers.some((answer) => answer.partition === partition);
      return isWritten;
    } catch (cause) {
      throw notTaken(cause);
    } finally {
      if (!isWritten && this.current === session) this.current = undefined;
      if (--session.users === 0 && this.current !== session) await session.producer.disconnect();
    }
  }

  private connect() {
    const producer = this.kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    return { producer, connected: producer.connect(), users: 0 };
  }
}
