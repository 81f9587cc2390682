import type { KafkaClient } from '@readback/platform';
import type { Feature } from '../../feature';
import { Inboxes } from '../../inbox/inboxes';
import { Stream } from '../stream';
import { Appender } from './appender';
import { Backpressure } from './backpressure';
import { Follower } from './follower';
import { KafkaStream } from './kafka-stream';
import { StreamMetrics } from './metrics';
import { Pins } from './pins';
import { KAFKA } from './token';

export const kafkaFeature = (kafka: KafkaClient): Feature => ({
  providers: [
    { provide: KAFKA, useValue: kafka },
    { provide: Stream, useClass: KafkaStream },
    ...[Appender, Backpressure, Follower, Pins, StreamMetrics],
  ],
  api: [Inboxes],
});
