import { Injectable } from '@nestjs/common';
import { ReadbackError } from '@readback/contracts';
import type { Publisher, Recorded } from '@readback/domain';
import { Database } from '@readback/platform';
import { Ledger } from '../ledger/ledger';

/**
 * For senders whose resend may differ from what they first sent. Sequencing counts it once in any case, but as a
 * refusal; a translation that knows the first entry can make it a plain duplicate.
 */
@Injectable()
export class Resends {
  constructor(private readonly database: Database) {}

  /** The sender's entries by their idempotency keys. None while the database is away, since publishing may go on. */
  async firstEntries({ workspace, publisher, role }: Publisher, keys: string[]): Promise<Map<string, Recorded>> {
    try {
      const [row] = await this.database.query<{ id: number }>('select id from workspaces where name = $1', [workspace]);
      const idempotency = keys.map((key) => ({ publisher, key }));
      const entries = row ? await new Ledger(this.database, row.id).lookUp({ ids: [], idempotency, refs: [] }) : [];
      const own = entries.filter((entry) => entry.publisher === publisher && entry.role === role);
      return new Map(own.map((entry) => [entry.event.idempotency_key!, entry]));
    } catch (error) {
      if (error instanceof ReadbackError && error.code === 'unavailable') return new Map();
      throw error;
    }
  }
}
