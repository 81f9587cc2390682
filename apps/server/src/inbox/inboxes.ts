import {
  type INestMicroservice,
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { Draft } from '@readback/domain';
import { Database, isTopicName, type KafkaClient } from '@readback/platform';
import { Settings } from '../config/settings';
import { Ingest } from '../ingest/ingest';
import { nestLogger } from '../telemetry/log';
import { Metrics } from '../telemetry/metrics';
import { StreamMetrics } from '../stream/kafka/metrics';
import { KAFKA } from '../stream/kafka/token';
import { Stream } from '../stream/stream';
import { Commits } from '../views/commits';
import type { Subscription } from './batch-transport';
import { Inbox, type InboxConfig } from './inbox';

/** How long a delivery waits for its workspace to be opened before that counts as a failure. */
const OPENING_WAIT_MS = 5_000;

class InboxModule {}

function refuseBadTopics(inboxes: InboxConfig[], log: string): void {
  inboxes.forEach(({ topic }, at) => {
    const refuse = (cause: string) => new Error(`inboxes[${at}].topic: ${cause}`);
    if (!isTopicName(topic)) throw refuse('may have only letters, digits, ".", "_" and "-"');
    if (topic === log) throw refuse("is Readback's own log");
    if (inboxes.findIndex((other) => other.topic === topic) < at) throw refuse('is already an inbox');
  });
}

/** Runs the configured inboxes as a microservice. The processes with the role `api` share each topic's partitions. */
@Injectable()
export class Inboxes implements OnApplicationBootstrap, OnModuleDestroy {
  private service?: INestMicroservice;
  private readonly opened = new Set<string>();

  constructor(
    @Inject(KAFKA) private readonly kafka: KafkaClient,
    private readonly settings: Settings,
    private readonly stream: Stream,
    private readonly ingest: Ingest,
    private readonly database: Database,
    private readonly commits: Commits,
    private readonly metrics: Metrics,
    private readonly streamMetrics: StreamMetrics,
  ) {
    refuseBadTopics(settings.config.inboxes, kafka.topic);
  }

  async onApplicationBootstrap(): Promise<void> {
    const { inboxes } = this.settings.config;
    if (inboxes.length === 0) return;
    const [{ BatchTransport }, { InboxController }] = await Promise.all([
      import('./batch-transport'),
      import('./inbox.controller'),
      ...inboxes.map(({ topic }) => this.kafka.ensureTopic(topic)),
    ]);
    const subscriptions = inboxes.map((config, at) => this.subscription(config, `inbox ${at}`));
    this.service = await NestFactory.createMicroservice(
      { module: InboxModule, controllers: [InboxController] },
      { strategy: new BatchTransport(this.kafka, subscriptions), logger: nestLogger, abortOnError: false },
    );
    await this.service.listen();
  }

  async onModuleDestroy(): Promise<void> {
    await this.service?.close();
  }

  private subscription(config: InboxConfig, source: string): Subscription<Inbox> {
    const { ingest, metrics, streamMetrics, kafka } = this;
    const inbox = new Inbox(config, source, { ingest, metrics, streamMetrics, queue: this.queue.bind(this) });
    const { topic } = config;
    const groupId = `${kafka.topic}.inbox.${topic}`;
    return {
      topic,
      groupId,
      context: inbox,
      position: async (partition, bounds) =>
        inbox.resume(partition, bounds, await kafka.committed(groupId, topic, partition)),
      ...streamMetrics.watching(source),
    };
  }

  /** The projector drops what comes before a workspace's genesis, so until then records stay in their topic. */
  private async queue(workspace: string, drafts: Draft[]): Promise<void> {
    if (!this.opened.has(workspace)) {
      const find = () => this.database.query('select from workspaces where name = $1', [workspace]);
      const found = await this.commits.until(workspace, OPENING_WAIT_MS, find, (rows) => rows.length > 0);
      if (found.length === 0) throw new Error(`there is no workspace ${workspace} yet`);
      this.opened.add(workspace);
    }
    await this.stream.append(workspace, drafts, true);
  }
}
