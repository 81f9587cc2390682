import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import type { JsonObject } from '@readback/contracts';
import type { Draft, Fate } from '@readback/domain';
import { type Consumer, Database, type KafkaClient, type Sql } from '@readback/platform';
import { Settings } from '../../config/settings';
import { claimFeed, nameOfLog } from '../feed';
import { Stream } from '../stream';
import { Appender } from './appender';
import { Follower } from './follower';
import { bookmarkOf, drain, rewind } from './recovery';
import { KAFKA } from './token';

/** The stream of a cluster: any process appends to the log topic, and the projectors share its partitions. */
@Injectable()
export class KafkaStream extends Stream implements OnModuleInit, OnApplicationBootstrap, OnApplicationShutdown {
  private consumer?: Consumer;
  private probe?: Promise<unknown>;

  constructor(
    @Inject(KAFKA) private readonly kafka: KafkaClient,
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly appender: Appender,
    private readonly follower: Follower,
  ) {
    super();
  }

  async onModuleInit(): Promise<void> {
    await claimFeed(this.database, await nameOfLog(this.kafka));
    await this.kafka.ensureLog();
    await this.appender.start();
  }

  onApplicationBootstrap(): void {
    if (this.settings.roles.has('projector')) this.consumer = this.follower.follow();
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.appender.stop(), this.consumer?.stop()]);
  }

  append(workspace: string, drafts: Draft[], eager = false): Promise<Fate[] | undefined> {
    return this.appender.append(workspace, drafts, eager);
  }

  async tick(workspace: string): Promise<void> {
    await this.append(workspace, []);
  }

  async check(): Promise<void> {
    this.consumer?.check();
    // Anyone may ask, so those who ask at once share a connection.
    await (this.probe ??= this.kafka.clusterId().finally(() => (this.probe = undefined)));
  }

  override bookmark(sql: Sql, workspace: string): Promise<JsonObject | undefined> {
    return bookmarkOf(sql, workspace);
  }

  override async catchUp(bookmarks: Map<string, JsonObject | undefined>): Promise<boolean> {
    const bounds = await this.kafka.bounds();
    await this.database.transaction((transaction) => rewind(transaction, bookmarks, bounds));
    const consumer = this.follower.follow();
    await drain(this.database, consumer, bounds).finally(() => consumer.stop());
    return true;
  }
}
