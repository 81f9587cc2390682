import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, ReadbackError } from '@readback/contracts';
import type { Consumer as GroupMember, EachBatchPayload, IHeaders, Kafka, KafkaMessage } from 'kafkajs';
import { OVERSIZED } from './limits';

/** How long a killed member keeps its partitions. It is the least that a broker allows by default. */
const SESSION_TIMEOUT_MS = 6_000;
const HEARTBEAT_MS = 1_000;
/** How long an idle fetch, and so a stop or a seek, may take. */
const FETCH_WAIT_MS = 200;
/** The pace at which failures are retried and the group's offsets committed. */
const TEND_MS = 500;
const PARTITION_BYTES = 1.5 * 2 ** 20;
const CONCURRENT_PARTITIONS = 4;
/** How soon an added partition is noticed. */
const METADATA_AGE_MS = 5_000;

/** A partition holds the offsets from `low` up to, and without, `high`. */
export interface Bounds {
  low: number;
  high: number;
}

export interface Position {
  next: number;
  /** The time of the record before `next`. If that record has another now, the partition was rewritten. */
  time?: number | null;
}

export interface Incoming {
  offset: number;
  time: number;
  value: Buffer | null;
  headers: IHeaders;
  /** Its batch inflates past the limit, so its content is not known. */
  oversized: boolean;
}

/** Every record of a partition from the offset `from` up to the position `to`. */
export interface Delivery {
  partition: number;
  from: number;
  to: Position;
  records: Incoming[];
}

export interface Reader {
  topic: string;
  groupId: string;
  /** Where to go on. Asked on each assignment and after each failure. A position out of bounds stops the partition. */
  position(partition: number, bounds: Bounds): Promise<Position>;
  /** One at a time for each partition. After a rejection the partition goes on from `position`. */
  handle(delivery: Delivery): Promise<void>;
  /** How many records a partition is behind; undefined once it is another member's. */
  onLag(partition: number, records: number | undefined): void;
  /** Called when a failure begins or changes, not for each retry. */
  onFailure(error: Error): void;
}

const incoming = ({ offset, timestamp, value, headers = {} }: KafkaMessage): Incoming => ({
  offset: Number(offset),
  time: Number(timestamp),
  value,
  headers,
  oversized: value === null && OVERSIZED in headers,
});

/**
 * A member of a consumer group that delivers each partition without gaps from where its reader says, whatever the
 * group's offsets are. It retries and restarts until it is stopped.
 */
export class Consumer {
  private assigned: number[] = [];
  /** Of the partitions that are being read. */
  private readonly cursors = new Map<number, Position & { committed?: number }>();
  /** By partition, or for the member as a whole. */
  private readonly failures = new Map<number | 'member', Error>();
  private joined = false;
  private stopping = false;
  private nap = new AbortController();
  private running?: Promise<void>;

  constructor(
    private readonly kafka: Kafka,
    private readonly reader: Reader,
    private readonly bounds: () => Promise<Bounds[]>,
  ) {}

  start(): void {
    this.running ??= this.run();
  }

  /** Throws unless it is in its group and no partition is held up. */
  check(): void {
    const [failure] = this.failures.values();
    if (failure) throw new ReadbackError('unavailable', failure.message);
    if (!this.joined || this.cursors.size < this.assigned.length)
      throw new ReadbackError('unavailable', `the consumer of ${this.reader.topic} is joining its group`);
  }

  /** Lets the deliveries under way finish. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.nap.abort();
    await this.running;
  }

  private async run(): Promise<void> {
    while (!this.stopping) {
      const member = this.kafka.consumer({
        groupId: this.reader.groupId,
        allowAutoTopicCreation: false,
        sessionTimeout: SESSION_TIMEOUT_MS,
        heartbeatInterval: HEARTBEAT_MS,
        maxWaitTimeInMs: FETCH_WAIT_MS,
        maxBytesPerPartition: PARTITION_BYTES,
        metadataMaxAge: METADATA_AGE_MS,
        retry: { retries: 5, restartOnFailure: () => Promise.resolve(false) },
      });
      await this.serve(member).catch((error: unknown) => this.fail('member', error));
      this.joined = false;
      await member.disconnect().catch((error: unknown) => this.fail('member', error));
      this.assign([]);
      if (!this.stopping) await sleep(TEND_MS);
    }
  }

  /** Rejects when the member crashes. */
  private async serve(member: GroupMember): Promise<void> {
    const { topic } = this.reader;
    let crash: Error | undefined;
    member.on(member.events.CRASH, ({ payload }) => void (crash = payload.error));
    member.on(member.events.GROUP_JOIN, ({ payload }) => {
      this.assign(payload.memberAssignment[topic] ?? []);
      // Nothing is fetched until the reader has said from where.
      member.pause([{ topic, partitions: this.assigned }]);
      this.failures.delete('member');
      this.joined = true;
      this.nap.abort();
    });
    await member.connect();
    await member.subscribe({ topic, fromBeginning: true });
    await member.run({
      autoCommit: false,
      partitionsConsumedConcurrently: CONCURRENT_PARTITIONS,
      eachBatch: (payload) => this.receive(payload),
    });
    while (!this.stopping) {
      if (crash) throw crash;
      this.nap = new AbortController();
      await this.seek(member);
      await this.commit(member);
      await sleep(TEND_MS, undefined, { signal: this.nap.signal }).catch(() => {});
    }
    await this.commit(member);
  }

  private assign(partitions: number[]): void {
    for (const partition of this.assigned.filter((held) => !partitions.includes(held))) {
      this.failures.delete(partition);
      this.reader.onLag(partition, undefined);
    }
    this.cursors.clear();
    this.assigned = partitions;
  }

  /** Starts each assigned partition that is not being read. */
  private async seek(member: GroupMember): Promise<void> {
    const { assigned } = this;
    const { topic } = this.reader;
    const waiting = assigned.filter((partition) => !this.cursors.has(partition));
    const bounds = waiting.length > 0 ? await this.bounds() : [];
    for (const partition of waiting) {
      try {
        const { low, high } = bounds[partition]!;
        const { next, time } = await this.reader.position(partition, { low, high });
        if (this.assigned !== assigned) return;
        this.reader.onLag(partition, Math.max(0, high - next));
        if (next < low) throw new Error(`offsets ${next} to ${low - 1} were deleted before they were read`);
        // Another member may have gone further since the bounds were read.
        if (next > high && next > (await this.bounds())[partition]!.high)
          throw new Error(`it was read up to offset ${next}, but now ends at ${high}`);
        if (this.assigned !== assigned) return;
        const comparable = typeof time === 'number' && next > low;
        member.seek({ topic, partition, offset: String(comparable ? next - 1 : next) });
        member.resume([{ topic, partitions: [partition] }]);
        this.cursors.set(partition, { next, time });
        if (!comparable && next >= high) this.failures.delete(partition);
      } catch (error) {
        if (this.assigned === assigned) this.fail(partition, error);
      }
    }
  }

  private async receive(payload: EachBatchPayload): Promise<void> {
    const { batch } = payload;
    const { partition } = batch;
    const cursor = this.cursors.get(partition);
    if (payload.isStale()) return;
    if (!cursor) return void payload.pause();
    const beating = setInterval(() => void payload.heartbeat().catch(() => {}), HEARTBEAT_MS);
    try {
      const records = batch.messages.map(incoming);
      const { offset, time } = records[0]!;
      if (offset < cursor.next) {
        if (offset < cursor.next - 1 || time !== cursor.time)
          throw new Error(`the record before offset ${cursor.next} is no longer the one that was read`);
        records.shift();
      }
      const [last, next] = [records.at(-1), Number(batch.lastOffset()) + 1];
      if (last) {
        const to = { next, time: last.offset === next - 1 ? last.time : null };
        await this.reader.handle({ partition, from: cursor.next, to, records });
        Object.assign(cursor, to);
      }
      this.failures.delete(partition);
    } catch (error) {
      payload.pause();
      this.cursors.delete(partition);
      this.fail(partition, error);
    } finally {
      clearInterval(beating);
      this.reader.onLag(partition, Math.max(0, Number(batch.highWatermark) - cursor.next));
    }
  }

  /** A commit that fails is made again the next time. */
  private async commit(member: GroupMember): Promise<void> {
    const moved = [...this.cursors]
      .filter(([, { next, committed }]) => next !== committed)
      .map(([partition, cursor]) => ({ partition, cursor, next: cursor.next }));
    if (moved.length === 0) return;
    const { topic } = this.reader;
    await member.commitOffsets(moved.map(({ partition, next }) => ({ topic, partition, offset: String(next) }))).then(
      () => moved.forEach(({ cursor, next }) => (cursor.committed = next)),
      () => {},
    );
  }

  private fail(what: number | 'member', cause: unknown): void {
    const where = what === 'member' ? 'the consumer' : `partition ${what}`;
    const error = new Error(`${where} of ${this.reader.topic} is held up: ${messageOf(cause)}`, { cause });
    if (this.failures.get(what)?.message !== error.message) this.reader.onFailure(error);
    this.failures.set(what, error);
  }
}
