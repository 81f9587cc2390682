import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import type { Consumer, Delivery, KafkaClient, Reader } from '@readback/platform';
import { lastValueFrom } from 'rxjs';

/** The pattern of the handler that takes every delivery, with its subscription's `context`. */
export const DELIVERY = 'delivery';

export type Subscription<Context> = Omit<Reader, 'handle'> & { context: Context };

/**
 * A Kafka transport that hands over a partition's records in batches and as raw bytes, and moves on only once the
 * handler has resolved. Nest's own takes one parsed message at a time, and retries a bad one for ever.
 */
export class BatchTransport<Context> extends Server implements CustomTransportStrategy {
  private consumers: Consumer[] = [];

  constructor(
    private readonly kafka: KafkaClient,
    private readonly subscriptions: Subscription<Context>[],
  ) {
    super();
  }

  listen(listening: () => void): void {
    this.consumers = this.subscriptions.map(({ context, ...reader }) =>
      this.kafka.consumer({ ...reader, handle: (delivery) => this.deliver(delivery, context) }),
    );
    for (const consumer of this.consumers) consumer.start();
    listening();
  }

  async close(): Promise<void> {
    await Promise.all(this.consumers.map((consumer) => consumer.stop()));
  }

  on(): never {
    throw new Error('the batch transport has no events');
  }

  unwrap<T>(): T {
    return this.consumers as T;
  }

  private async deliver(delivery: Delivery, context: Context): Promise<void> {
    const result = this.getHandlerByPattern(DELIVERY)!(delivery, context);
    await lastValueFrom(this.transformToObservable(await result), { defaultValue: undefined });
  }
}
