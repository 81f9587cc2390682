import { execFile } from 'node:child_process';
import kafkajs, { type Admin, type ProducerRecord } from 'kafkajs';

const clientOf = (brokers: string) =>
  new kafkajs.Kafka({ brokers: brokers.split(','), logLevel: kafkajs.logLevel.NOTHING });

export async function withAdmin<T>(brokers: string, work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = clientOf(brokers).admin();
  await admin.connect();
  return work(admin).finally(() => admin.disconnect());
}

/** Does what retention does. */
export const deleteBefore = (brokers: string, topic: string, partition: number, offset: number) =>
  withAdmin(brokers, async (admin) => {
    await admin.fetchTopicOffsets(topic);
    await admin.deleteTopicRecords({ topic, partitions: [{ partition, offset: String(offset) }] });
  });

/** Sends each as one batch, in turn. */
export async function produce(brokers: string, ...batches: ProducerRecord[]): Promise<void> {
  const producer = clientOf(brokers).producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  await producer.connect();
  try {
    for (const batch of batches) await producer.send(batch);
  } finally {
    await producer.disconnect();
  }
}

/** Runs kcat, whose librdkafka stands for the producers of other services, and gives its output. */
export const kcat = (brokers: string, args: string[], input: string | Buffer = '') =>
  new Promise<string>((resolve, reject) => {
    const child = execFile('kcat', ['-b', brokers, ...args], { maxBuffer: Infinity }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin!.on('error', () => {}).end(input);
  });

/** The sum of a metric's series whose name and labels start with `series`. */
export const metric = (text: string, series: string): number =>
  text
    .split('\n')
    .filter((line) => line.startsWith(series))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
