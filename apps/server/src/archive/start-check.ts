import type { FactoryProvider } from '@nestjs/common';
import { DEFAULT_WORKSPACE } from '@readback/contracts';
import { Database } from '@readback/platform';
import pLimit from 'p-limit';
import { Archive } from './archive';

const CONCURRENT_READS = 16;

async function refuseLostLedger(database: Database, archive: Archive): Promise<void> {
  if ((await database.query('select from restoring')).length > 0)
    throw new Error('a restore of this database has not finished: run "readback restore" again');

  // The archive is read before the database each time, so that what another process adds meanwhile is no alarm.
  const sizeOf = async (workspace: string) =>
    (await database.query<{ size: number }>('select size from workspaces where name = $1', [workspace]))[0]?.size;
  const first = await archive.manifest({ workspace: DEFAULT_WORKSPACE, number: 0 }).catch((error: unknown) => {
    if ((error as { code?: string }).code !== 'damaged') throw error;
    return 'unreadable';
  });
  if (first && (await sizeOf(DEFAULT_WORKSPACE)) === undefined) {
    throw new Error(
      'the database is empty, but the archive holds a ledger: run "readback restore" with the same settings and secret. To begin anew, use an empty bucket or data folder',
    );
  }

  const known = await database.query<{ workspace: string; number: number }>(
    'select name as workspace, coalesce(number + 1, 0) as number from workspaces left join seals on ws = id',
  );
  await pLimit(CONCURRENT_READS).map(known, async ({ workspace, number }) => {
    // Kafka brings a database that is behind up to a seal with a bookmark.
    for (let seal; (seal = await archive.manifest({ workspace, number: number++ })) && !seal.bookmark;) {
      if (seal.size > (await sizeOf(workspace))!)
        throw new Error(
          `the archive holds more of ${workspace} than the database: run "readback restore" on an empty database`,
        );
    }
  });
}

/** Keeps a server from writing a second history beside the archive's. Nest resolves it before any provider starts work. */
export const startCheck: FactoryProvider = {
  provide: Symbol('start check'),
  inject: [Database, Archive],
  useFactory: (database: Database, archive: Archive) => refuseLostLedger(database, archive).then(() => true),
};
