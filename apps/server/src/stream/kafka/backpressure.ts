import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '@readback/platform';
import { setTimeout } from 'node:timers/promises';
import { Admission } from '../../http/admission';
import { Backlog } from './backlog';

const POLL_MS = 100;

/** Turns a workspace's requests away while the projector is behind with what it has queued. */
@Injectable()
export class Backpressure implements OnModuleDestroy {
  private readonly backlog = new Backlog();
  private watching = false;
  private stopping = false;

  constructor(
    private readonly database: Database,
    admission: Admission,
  ) {
    admission.checkBacklog = (workspace) => this.backlog.check(workspace);
  }

  /** Counts an append that is in Kafka and was not heard of from the ledger. */
  queued(sender: string, ...append: Parameters<Backlog['add']>): void {
    this.backlog.add(...append);
    if (!this.watching) void this.watch(sender);
  }

  onModuleDestroy(): void {
    this.stopping = true;
  }

  private async watch(sender: string): Promise<void> {
    for (this.watching = true; !this.backlog.isEmpty && !this.stopping;) {
      const text = 'select partition, serial from stream_senders where sender = $1';
      // A database that is away shows as partitions that do not move.
      const rows = await this.database.query<{ partition: number; serial: number }>(text, [sender]).catch(() => []);
      for (const { partition, serial } of rows) this.backlog.projected(partition, serial);
      await setTimeout(POLL_MS, undefined, { ref: false });
    }
    this.watching = false;
  }
}
