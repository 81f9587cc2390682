import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { Draft, Fate } from '@readback/domain';
import { Database, GroupCommit } from '@readback/platform';
import { Settings } from '../config/settings';
import { Projector } from '../projector/projector';
import { claimFeed, IN_PROCESS } from './feed';
import { APPEND_LIMITS, Stream, weightOf } from './stream';

/** The stream of a single process: concurrent appends share one transaction, and nothing is ever only queued. */
@Injectable()
export class EmbeddedStream extends Stream implements OnModuleInit, OnApplicationShutdown {
  private readonly commits: GroupCommit<Draft[], Fate[]>;

  constructor(
    private readonly database: Database,
    projector: Projector,
    { roles }: Settings,
  ) {
    super();
    if (roles.size > 0 && !roles.has('projector'))
      throw new Error('without KAFKA_BROKERS the stream is inside the process, so --roles must include projector');
    const commit = (workspace: string, groups: Draft[][]) => {
      const time = Date.now();
      const records = groups.map((drafts, at) => ({ drafts, time, tick: at === groups.length - 1 }));
      return projector.transaction((project) => project(workspace, records));
    };
    this.commits = new GroupCommit(commit, APPEND_LIMITS);
  }

  onModuleInit(): Promise<void> {
    return claimFeed(this.database, IN_PROCESS);
  }

  append(workspace: string, drafts: Draft[]): Promise<Fate[]> {
    return this.commits.submit(workspace, drafts, weightOf(drafts));
  }

  async tick(workspace: string): Promise<void> {
    await this.append(workspace, []);
  }

  check(): Promise<void> {
    return Promise.resolve();
  }

  onApplicationShutdown(): Promise<void> {
    return this.commits.idle();
  }
}
