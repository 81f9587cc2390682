import { Injectable } from '@nestjs/common';
import { Counter, exponentialBuckets, Gauge, Histogram } from 'prom-client';
import { logFailure } from '../../telemetry/log';
import { Metrics } from '../../telemetry/metrics';

/** `source` is `log`, or `inbox` and its place in the configuration: a topic's name may be a tenant's. */
@Injectable()
export class StreamMetrics {
  readonly skipped: Counter<'reason'>;
  readonly batches: Histogram<'source'>;
  private readonly lag: Gauge<'source' | 'partition'>;
  private readonly failures: Counter<'source'>;

  constructor({ registry }: Metrics) {
    const registers = [registry];
    this.skipped = new Counter({
      name: 'readback_stream_skipped_records_total',
      help: 'Records that were passed over: forged or repeated ones of the log, and unreadable ones of an inbox',
      labelNames: ['reason'],
      registers,
    });
    this.batches = new Histogram({
      name: 'readback_stream_batch_records',
      help: 'Kafka records handled in one batch',
      labelNames: ['source'],
      buckets: exponentialBuckets(1, 4, 8),
      registers,
    });
    this.lag = new Gauge({
      name: 'readback_stream_lag_records',
      help: 'Records of a partition that this process has yet to handle',
      labelNames: ['source', 'partition'],
      registers,
    });
    this.failures = new Counter({
      name: 'readback_stream_failures_total',
      help: 'Times that a consumer crashed or a partition was held up',
      labelNames: ['source'],
      registers,
    });
    for (const reason of ['forged', 'repeated', 'unreadable']) this.skipped.inc({ reason }, 0);
  }

  /** What a consumer reports to. */
  watching(source: string) {
    return {
      onLag: (partition: number, records: number | undefined) =>
        records === undefined ? this.lag.remove({ source, partition }) : this.lag.set({ source, partition }, records),
      onFailure: (error: Error) => {
        this.failures.inc({ source });
        logFailure(error.message, error.cause);
      },
    };
  }
}
