import { Inject, Injectable } from '@nestjs/common';
import { Database, type KafkaClient, type Sql } from '@readback/platform';
import { textKey } from '../../schema/keys';
import { Commits } from '../../views/commits';
import { KAFKA } from './token';

/** Pins each workspace that has no partition yet. Its name decides, so the same name races for the same partition. */
export async function pin(sql: Sql, workspaces: string[], partitions: number): Promise<void> {
  await sql.query(
    'insert into stream_pins (workspace, partition) select * from unnest($1::text[], $2::integer[]) on conflict do nothing',
    [workspaces, workspaces.map((workspace) => textKey(workspace) % partitions)],
  );
}

export async function pinAll(sql: Sql, partitions: number): Promise<void> {
  const names = (await sql.query<{ name: string }>('select name from workspaces')).map(({ name }) => name);
  await pin(sql, names, partitions);
}

/**
 * The partition of each workspace, which never changes. Every process keeps all of them, so that it can publish while
 * the database is away. A lost database gets them back from bookmarks and from where the records lie.
 */
@Injectable()
export class Pins {
  private readonly known = new Map<string, number>();
  private readonly finding = new Map<string, Promise<number>>();

  constructor(
    private readonly database: Database,
    @Inject(KAFKA) private readonly kafka: KafkaClient,
    commits: Commits,
  ) {
    // After a failure the next commit, gap or append looks again.
    commits.on('commit', ({ workspace }) => void (this.known.has(workspace) || this.load(workspace).catch(() => {})));
    commits.on('gap', () => void this.load().catch(() => {}));
  }

  /** Pins the workspace if it is new. Calls for one workspace resolve in the order in which they were made. */
  partitionOf(workspace: string): Promise<number> {
    const finding = this.finding.get(workspace) ?? this.find(workspace);
    this.finding.set(workspace, finding);
    finding.catch(() => this.finding.delete(workspace));
    return finding;
  }

  private async find(workspace: string): Promise<number> {
    if (!this.known.has(workspace)) await this.load(workspace);
    if (!this.known.has(workspace)) {
      await pin(this.database, [workspace], (await this.kafka.bounds()).length);
      await this.load(workspace);
    }
    return this.known.get(workspace)!;
  }

  private async load(only?: string): Promise<void> {
    const pins = await this.database.query<{ workspace: string; partition: number }>(
      'select workspace, partition from stream_pins where workspace = $1 or $1 is null',
      [only ?? null],
    );
    for (const { workspace, partition } of pins) this.known.set(workspace, partition);
  }
}
