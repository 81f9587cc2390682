import { collectDefaultMetrics, Counter, exponentialBuckets, Histogram, Registry } from 'prom-client';

/** No label holds a tenant's names or text. A feature adds its own metrics to `registry`. */
export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  readonly requests = new Histogram({
    name: 'readback_http_request_seconds',
    help: 'Time to answer a request',
    labelNames: ['method', 'route', 'status'],
    buckets: exponentialBuckets(0.001, 4, 8),
    registers: this.registers,
  });
  readonly items = new Counter({
    name: 'readback_items_total',
    help: 'Items published, by what became of them: accepted, duplicate, queued or the code of their rejection',
    labelNames: ['outcome'],
    registers: this.registers,
  });
  readonly reads = new Counter({
    name: 'readback_reads_total',
    help: 'Reads of a system of record or a cited source',
    labelNames: ['method', 'outcome'],
    registers: this.registers,
  });
  private readonly entries = new Counter({
    name: 'readback_entries_total',
    help: 'Entries committed to ledgers',
    registers: this.registers,
  });
  private readonly batches = new Histogram({
    name: 'readback_batch_entries',
    help: 'Entries in one committed batch',
    buckets: exponentialBuckets(1, 4, 8),
    registers: this.registers,
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  committed(entries: number): void {
    this.entries.inc(entries);
    this.batches.observe(entries);
  }
}
