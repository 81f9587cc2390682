import { messageOf } from '@readback/contracts';
import kafkajs, { type Admin, type ITopicConfig } from 'kafkajs';
import retry from 'p-retry';
import { MAX_BATCH_BYTES } from './limits';
import type { KafkaSettings } from './settings';

const MAX_REPLICAS = 3;
const RETENTION_MS = 30 * 24 * 60 * 60_000;
/** A new topic takes a moment to reach every broker. */
const SETTLING = { retries: 100, minTimeout: 20, maxTimeout: 300 };

const REQUIRED = {
  'message.timestamp.type': 'LogAppendTime',
  'cleanup.policy': 'delete',
  'unclean.leader.election.enable': 'false',
};

/** Safe when several processes do it at once. Resolves when every partition answers. */
export async function ensureTopic(
  admin: Admin,
  topic: ITopicConfig,
  configOf: (replicas: number) => Record<string, string | number> = () => ({}),
): Promise<void> {
  if (!(await admin.listTopics()).includes(topic.topic)) {
    const replicas = topic.replicationFactor ?? Math.min(MAX_REPLICAS, (await admin.describeCluster()).brokers.length);
    const configEntries = Object.entries(configOf(replicas)).map(([name, value]) => ({ name, value: String(value) }));
    await admin
      .createTopics({ waitForLeaders: false, topics: [{ ...topic, replicationFactor: replicas, configEntries }] })
      .catch((cause: Error & { errors?: Error[] }) => {
        throw new Error(`the topic ${topic.topic} cannot be created: ${messageOf(cause.errors?.[0] ?? cause)}`);
      });
  }
  await retry(async () => {
    await admin.fetchTopicMetadata({ topics: [topic.topic] });
    await admin.fetchTopicOffsets(topic.topic);
  }, SETTLING);
}

/** Gives each setting that the log needs and lacks. */
export async function ensureLog(admin: Admin, { topic, partitions, replicas }: KafkaSettings): Promise<string[]> {
  await ensureTopic(admin, { topic, numPartitions: partitions, replicationFactor: replicas }, (copies) => ({
    ...REQUIRED,
    'max.message.bytes': MAX_BATCH_BYTES,
    'retention.ms': RETENTION_MS,
    'retention.bytes': -1,
    'min.insync.replicas': Math.min(2, copies),
    // With no second copy, only the disk makes a record durable.
    ...(copies === 1 && { 'flush.messages': 1 }),
  }));
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topic }];
  const described = await retry(() => admin.describeConfigs({ resources, includeSynonyms: false }), { retries: 3 });
  const config = new Map(described.resources[0]!.configEntries.map((entry) => [entry.configName, entry.configValue]));
  const faults = Object.entries(REQUIRED)
    .filter(([name, value]) => config.get(name) !== value)
    .map(([name, value]) => `${name}=${value} (it has ${config.get(name)})`);
  const room = Number(config.get('max.message.bytes'));
  if (room < MAX_BATCH_BYTES) faults.push(`max.message.bytes of at least ${MAX_BATCH_BYTES} (it has ${room})`);
  return faults;
}
