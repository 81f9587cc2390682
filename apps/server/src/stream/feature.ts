import type { Settings } from '../config/settings';
import type { Feature } from '../feature';
import { EmbeddedStream } from './embedded-stream';
import { Stream } from './stream';

export function streamFeature({ env }: Settings): Promise<Feature> {
  if (env.KAFKA_BROKERS) throw new Error('KAFKA_BROKERS is set, but this build has only the in-process stream');
  return Promise.resolve({ providers: [{ provide: Stream, useClass: EmbeddedStream }] });
}
