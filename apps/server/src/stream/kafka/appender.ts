import { Inject, Injectable } from '@nestjs/common';
import { duration, durationMs, LIMITS, validate } from '@readback/contracts';
import type { Draft, Fate } from '@readback/domain';
import { Database, GroupCommit, type KafkaClient, Listener, type Producer } from '@readback/platform';
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { Installation } from '../../config/installation';
import { Settings } from '../../config/settings';
import { APPEND_LIMITS, weightOf } from '../stream';
import { Backpressure } from './backpressure';
import { Pins } from './pins';
import { type LogRecord, RecordCodec, split } from './record';
import { assembling, channelOf, type Reply, unpack } from './replies';
import { KAFKA } from './token';

/** How long an append that is durable waits for the ledger. */
const ledgerWait = z.object({ READBACK_LEDGER_WAIT: duration.default('5s').transform(durationMs) });

/** A record on its way. It gets its serial when its turn comes. */
interface Pending extends Omit<LogRecord, 'sender' | 'serial'> {
  serial?: number;
  settle: (fates: Fate[]) => void;
}

/** The writing end of the log. Appends that wait for one partition share a produce. */
@Injectable()
export class Appender {
  private readonly sender = randomBytes(12).toString('hex');
  private serial = 0;
  private readonly awaited = new Map<number, Pending>();
  private readonly waitMs: number;
  private readonly codec: RecordCodec;
  private readonly producer: Producer;
  private readonly listener: Listener;
  private readonly produces = new GroupCommit<Pending[], void>(
    (partition, appends) => this.produce(Number(partition), appends),
    APPEND_LIMITS,
  );

  constructor(
    @Inject(KAFKA) kafka: KafkaClient,
    private readonly pins: Pins,
    private readonly backpressure: Backpressure,
    installation: Installation,
    database: Database,
    { env }: Settings,
  ) {
    const wait = validate(ledgerWait, { READBACK_LEDGER_WAIT: env.READBACK_LEDGER_WAIT || undefined });
    this.waitMs = Math.min(wait.READBACK_LEDGER_WAIT, LIMITS.waitMs);
    this.codec = new RecordCodec(installation, kafka.topic);
    this.producer = kafka.producer();
    const hear = assembling((replies) => this.hear(replies));
    this.listener = new Listener(database.url, channelOf(this.sender), hear, () => {});
  }

  start(): Promise<void> {
    return this.listener.start();
  }

  /** As `Stream.append`. No drafts are a tick. */
  async append(workspace: string, drafts: Draft[], eager: boolean): Promise<Fate[] | undefined> {
    const partition = await this.pins.partitionOf(workspace);
    // While the database is away no answer can come, so none is waited for.
    const reply = !eager && this.listener.listening;
    const records: Pending[] = [];
    const answers = split(drafts).map(
      (part) =>
        new Promise<Fate[]>((settle) =>
          records.push({ workspace, reply, tick: drafts.length === 0, drafts: part, settle }),
        ),
    );
    let timer: NodeJS.Timeout | undefined;
    try {
      const weight = weightOf(drafts);
      await this.produces.submit(String(partition), records, weight);
      const late = () =>
        new Promise<undefined>((resolve) => (timer = setTimeout(resolve, this.waitMs, undefined).unref()));
      const fates = reply ? await Promise.race([Promise.all(answers), late()]) : undefined;
      if (!fates && drafts.length > 0)
        this.backpressure.queued(this.sender, workspace, partition, records.at(-1)!.serial!, weight);
      return fates?.flat();
    } finally {
      clearTimeout(timer);
      for (const { serial } of records) if (serial) this.awaited.delete(serial);
    }
  }

  async stop(): Promise<void> {
    await this.produces.idle();
    await Promise.all([this.producer.close(), this.listener.close()]);
  }

  private async produce(partition: number, appends: Pending[][]): Promise<void[]> {
    const outgoing = appends.flat().map((record) => {
      const { workspace, reply, tick, drafts } = record;
      const serial = (record.serial = ++this.serial);
      if (reply) this.awaited.set(serial, record);
      return this.codec.encode(partition, { workspace, sender: this.sender, serial, reply, tick, drafts });
    });
    await this.producer.send(partition, outgoing);
    return [];
  }

  private hear(replies: Reply[]): void {
    for (const [serial, fates] of replies) {
      const record = this.awaited.get(serial);
      record?.settle(unpack(record.drafts, fates));
    }
  }
}
