import { Injectable, type OnApplicationShutdown, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Database, Listener, type Sql } from '@readback/platform';
import { EventEmitter } from 'node:events';
import { PATIENCE_MS, Places } from '../http/places';

/** What a transaction of a projector did, for every process to hear once it has committed. */
export interface Commit {
  workspace: string;
  /** Capabilities for which a read has become due. A poll finds those that do not fit here. */
  capabilities: string[];
  /** A key was revoked. */
  revoked: boolean;
}

const CHANNEL = 'readback_commits';
/** NOTIFY carries under 8,000 bytes. */
const MAX_ANNOUNCED_CAPABILITIES = 6;
/** A wait looks again after this long, in case a notification was lost. */
const POLL_MS = 1_000;

export async function announce(transaction: Sql, commit: Commit): Promise<void> {
  const capabilities = commit.capabilities.slice(0, MAX_ANNOUNCED_CAPABILITIES);
  await transaction.query('select pg_notify($1, $2)', [CHANNEL, JSON.stringify({ ...commit, capabilities })]);
}

/** Emits each `commit`, and `gap` when some may have been missed. */
@Injectable()
export class Commits
  extends EventEmitter<{ commit: [Commit]; gap: [] }>
  implements OnModuleInit, OnModuleDestroy, OnApplicationShutdown
{
  /** True once the process has begun to stop. */
  stopping = false;
  private readonly listener: Listener;
  private readonly waiters = new Map<string, Set<() => void>>();
  /** One commit may wake hundreds of waits. They read in turn, and leave the other connections to requests. */
  private readonly reads = new Places('waits', { all: 6 });

  constructor(database: Database) {
    super();
    this.listener = new Listener(
      database.url,
      CHANNEL,
      (payload) => this.emit('commit', JSON.parse(payload) as Commit),
      () => this.emit('gap'),
    );
    this.on('commit', ({ workspace }) => this.waiters.get(workspace)?.forEach((wake) => wake()));
  }

  onModuleInit(): Promise<void> {
    return this.listener.start();
  }

  onModuleDestroy(): void {
    this.stopping = true;
    for (const waiters of this.waiters.values()) waiters.forEach((wake) => wake());
  }

  onApplicationShutdown(): Promise<void> {
    return this.listener.close();
  }

  /**
   * Reads now, and again after each commit to the workspace, until `isDone`. Gives the last value read, also when
   * the time runs out, the signal aborts or the process stops. `read` holds a turn, so it must not pause.
   */
  async until<T>(
    workspace: string,
    waitMs: number,
    read: () => Promise<T>,
    isDone: (value: T) => boolean | Promise<boolean>,
    signal?: AbortSignal,
  ): Promise<T> {
    const deadline = performance.now() + waitMs;
    for (;;) {
      const waiters = this.waiters.get(workspace) ?? new Set();
      this.waiters.set(workspace, waiters);
      let wake!: () => void;
      const woken = new Promise<void>((resolve) => (wake = resolve));
      waiters.add(wake);
      const timer = setTimeout(wake, Math.min(POLL_MS, deadline - performance.now() + 1));
      try {
        const value = await this.reads.hold(workspace, read, PATIENCE_MS);
        if ((await isDone(value)) || this.stopping || signal?.aborted || performance.now() >= deadline) return value;
        await woken;
      } finally {
        waiters.delete(wake);
        if (waiters.size === 0) this.waiters.delete(workspace);
        clearTimeout(timer);
      }
    }
  }
}
