import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Draft, Fate } from '@readback/domain';
import { GroupCommit } from '@readback/platform';
import { Settings } from '../config/settings';
import { Projector } from '../projector/projector';
import { Stream, weightOf } from './stream';

const MIB = 1024 * 1024;

/** The stream of a single process: concurrent appends share one transaction, and nothing is ever only queued. */
@Injectable()
export class EmbeddedStream extends Stream implements OnApplicationShutdown {
  private readonly commits: GroupCommit<Draft[], Fate[]>;

  constructor(projector: Projector, { roles }: Settings) {
    super();
    if (!roles.has('projector'))
      throw new Error('without KAFKA_BROKERS the stream is inside the process, so --roles must include projector');
    const commit = (workspace: string, groups: Draft[][]) => {
      const time = Date.now();
      const records = groups.map((drafts, at) => ({ drafts, time, tick: at === groups.length - 1 }));
      return projector.transaction((project) => project(workspace, records));
    };
    this.commits = new GroupCommit(commit, { group: 1.5 * MIB, queue: 64 * MIB });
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
