import type { Sql } from '@readback/platform';
import type { Lease } from '../due-checks';

const RENEW_MS = 2_000;
const EXTENSION_MS = 10_000;

/** Keeps a check leased during a read that may outlast its lease, so that no other worker starts the same read. */
export async function keepingLease<T>(sql: Sql, { pos, workspace, key }: Lease, read: () => Promise<T>): Promise<T> {
  // A row that the projector holds is skipped, so that the two never deadlock. A missed renewal costs only a read.
  const renew = () =>
    sql
      .query(
        `update checks set leased_until = $4, next_at = $4 where ctid = any(array(
           select ctid from checks where pos = $1 and workspace = $2 and key = $3 for update skip locked))`,
        [pos, workspace, key, Date.now() + EXTENSION_MS],
      )
      .catch(() => {});
  let renewing: Promise<unknown> | undefined;
  const timer = setInterval(() => void (renewing ??= renew().finally(() => (renewing = undefined))), RENEW_MS);
  try {
    return await read();
  } finally {
    clearInterval(timer);
    await renewing;
  }
}
