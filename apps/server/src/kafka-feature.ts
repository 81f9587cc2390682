import type { KafkaClient } from '@readback/platform';
import type { Feature } from './feature';
import { Inboxes } from './inbox/inboxes';
import { Stream } from './stream/stream';
import { Appender } from './stream/kafka/appender';
import { Backpressure } from './stream/kafka/backpressure';
import { Follower } from './stream/kafka/follower';
import { KafkaStream } from './stream/kafka/kafka-stream';
import { StreamMetrics } from './stream/kafka/metrics';
import { Pins } from './stream/kafka/pins';
import { KAFKA } from './stream/kafka/token';

export const kafkaFeature = (kafka: KafkaClient): Feature => ({
  providers: [
    { provide: KAFKA, useValue: kafka },
    { provide: Stream, useClass: KafkaStream },
    ...[Appender, Backpressure, Follower, Pins, StreamMetrics],
  ],
  api: [Inboxes],
});
