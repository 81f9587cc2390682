import type { KafkaClient } from './client';
import { kafkaSettingsOf } from './settings';

/** The Kafka that the environment names. It connects to nothing yet. */
export async function openKafka(env: NodeJS.ProcessEnv): Promise<KafkaClient> {
  const settings = kafkaSettingsOf(env);
  return new (await import('./client')).KafkaClient(settings);
}
