import { openKafka } from '@readback/platform';
import type { Settings } from './config/settings';
import type { Feature } from './feature';
import { EmbeddedStream } from './stream/embedded-stream';
import { Stream } from './stream/stream';
import { streamSchema } from './stream/stream.migration';

export async function streamFeature({ env, config }: Settings): Promise<Feature> {
  const migrations = [streamSchema];
  if (env.KAFKA_BROKERS) return { ...(await import('./kafka-feature')).kafkaFeature(await openKafka(env)), migrations };
  if (config.inboxes.length > 0) throw new Error('the configuration has inboxes, which need KAFKA_BROKERS');
  return { providers: [{ provide: Stream, useClass: EmbeddedStream }], migrations };
}
