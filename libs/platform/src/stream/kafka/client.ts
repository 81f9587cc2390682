import { messageOf, ReadbackError } from '@readback/contracts';
import kafkajs, { type Admin, type Kafka } from 'kafkajs';
import { amendKafkajs } from './amend';
import { registerCodecs } from './codecs';
import { type Bounds, Consumer, type Reader } from './consumer';
import { Producer } from './producer';
import type { KafkaSettings } from './settings';
import { ensureLog, ensureTopic } from './topics';

const CONNECT_TIMEOUT_MS = 5_000;
/** About three seconds in all. Whoever asks tries again, or tells its own caller to. */
const RETRY = { retries: 5, initialRetryTime: 100, maxRetryTime: 1_000 };

registerCodecs();
amendKafkajs();

/** A Kafka cluster, as Readback uses it. A failure of the cluster is `unavailable`. */
export class KafkaClient {
  readonly topic: string;
  private readonly kafka: Kafka;

  constructor(private readonly settings: KafkaSettings) {
    const { brokers, ssl, sasl, topic } = settings;
    this.topic = topic;
    this.kafka = new kafkajs.Kafka({
      clientId: 'readback',
      ...{ brokers, ssl, sasl },
      connectionTimeout: CONNECT_TIMEOUT_MS,
      retry: RETRY,
      logLevel: kafkajs.logLevel.NOTHING,
    });
  }

  async clusterId(): Promise<string> {
    return (await this.admin((admin) => admin.describeCluster())).clusterId;
  }

  /** Creates the log if it is not there, and refuses one whose settings could lose or reorder records. */
  async ensureLog(): Promise<void> {
    const faults = await this.admin((admin) => ensureLog(admin, this.settings));
    if (faults.length > 0) throw new Error(`the Kafka topic ${this.topic} needs ${faults.join(', and ')}`);
  }

  /** Creates a topic with the broker's default settings, if it is not there. */
  ensureTopic(topic: string): Promise<void> {
    return this.admin((admin) => ensureTopic(admin, { topic, replicationFactor: this.settings.replicas }));
  }

  /** By partition. */
  async bounds(topic = this.topic): Promise<Bounds[]> {
    const offsets = await this.admin((admin) => admin.fetchTopicOffsets(topic));
    return offsets
      .sort((one, other) => one.partition - other.partition)
      .map(({ low, high }) => ({ low: Number(low), high: Number(high) }));
  }

  /** The offset that a group has committed, if any. */
  async committed(groupId: string, topic: string, partition: number): Promise<number | undefined> {
    const [found] = await this.admin((admin) => admin.fetchOffsets({ groupId, topics: [topic] }));
    const offset = Number(found?.partitions.find((entry) => entry.partition === partition)?.offset ?? -1);
    return offset < 0 ? undefined : offset;
  }

  producer(): Producer {
    return new Producer(this.kafka, this.topic);
  }

  consumer(reader: Reader): Consumer {
    return new Consumer(this.kafka, reader, () => this.bounds(reader.topic));
  }

  /** On connections of its own, so that no earlier failure lingers. */
  private async admin<T>(work: (admin: Admin) => Promise<T>): Promise<T> {
    const admin = this.kafka.admin({ retry: RETRY });
    try {
      await admin.connect();
      return await work(admin);
    } catch (cause) {
      throw new ReadbackError('unavailable', `Kafka failed: ${messageOf(cause)}`, { cause });
    } finally {
      await admin.disconnect();
    }
  }
}
