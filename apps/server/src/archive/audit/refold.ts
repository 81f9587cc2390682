import { Injectable } from '@nestjs/common';
import type { AuditFault } from '@readback/contracts';
import { Database, type Transaction } from '@readback/platform';
import { aliasCount } from '../../ledger/append';
import { Projector, type Reinstate } from '../../projector/projector';
import { parsed } from '../leaves';
import { resequence } from '../resequence';
import type { Named } from '../sealer';
import { StoredLog } from '../stored-log';
import { DERIVED_TABLES, firstDifference, type Side } from './derived-tables';

export interface Refolded {
  claims: number;
  faults: AuditFault[];
}

/** Carries the result out of a transaction that must roll back. */
class Finished extends Error {
  constructor(readonly result: Refolded) {
    super('the audit has finished');
  }
}

/**
 * Projects a ledger again from seq 0 and compares every column of what that writes with what is stored. The projector
 * writes into temporary tables, which hide the real ones of their names from this transaction alone.
 */
@Injectable()
export class Refold {
  constructor(
    private readonly database: Database,
    private readonly projector: Projector,
  ) {}

  run(named: Named, onProgress: (entries: number) => void): Promise<Refolded> {
    return this.projector
      .transaction(async (_project, transaction, reinstate) => {
        throw new Finished(await this.compare(transaction, reinstate, named, onProgress));
      })
      .catch((error: unknown) => {
        if (error instanceof Finished) return error.result;
        throw error;
      });
  }

  private async compare(
    snapshot: Transaction,
    reinstate: Reinstate,
    { workspace, ws }: Named,
    onProgress: (entries: number) => void,
  ): Promise<Refolded> {
    snapshot.takeTime();
    await snapshot.query("set transaction isolation level repeatable read; set local temp_buffers = '64MB'");
    const [live] = await snapshot.query<Side & { size: number; aliases: number }>(
      `select quote_ident(current_schema()) as schema, id as ws, view, size, ${aliasCount('$1')} as aliases from workspaces where id = $1`,
      [ws],
    );
    const { schema, view, size, aliases } = live!;
    const columns = await this.hideTables(snapshot, schema);
    // A view id of its own keeps this fold apart from the live one, which the projector remembers by that id.
    const fresh: Side = { schema: 'pg_temp', ws, view: -view };
    await snapshot.query('insert into workspaces (id, name, view) values ($1, $2, $3)', [ws, workspace, fresh.view]);

    const log = new StoredLog(this.database, workspace, ws);
    for await (const entries of log.entries(0, size)) {
      await reinstate(workspace, (head) => resequence(head, entries.map(parsed)));
      onProgress(entries.at(-1)!.seq + 1);
    }
    for await (const page of log.aliases(0, aliases)) await reinstate(workspace, (head) => resequence(head, [], page));

    await snapshot.query('set local enable_seqscan = on; set local enable_bitmapscan = on');
    const faults: AuditFault[] = [];
    for (const derived of DERIVED_TABLES) {
      const names = columns.get(derived.table)?.filter((name) => name !== derived.owner && name !== derived.lease);
      const fault = names && (await firstDifference(snapshot, derived, names, [live!, fresh]));
      if (fault) faults.push(fault);
      onProgress(size);
    }
    const [counted] = await snapshot.query<{ claims: number }>('select count(*) as claims from claims');
    return { claims: counted!.claims, faults };
  }

  /** Every table, so that no projection can write to a real one. Gives the columns of each. */
  private async hideTables(snapshot: Transaction, schema: string): Promise<Map<string, string[]>> {
    const tables = await snapshot.query<{ name: string; columns: string[] }>(
      `select quote_ident(relname) as name, array_agg(quote_ident(attname) order by attnum) as columns
       from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0 and not attisdropped
       where relnamespace = $1::regnamespace and relkind = 'r' and has_table_privilege(c.oid, 'select') group by relname`,
      [schema],
    );
    await snapshot.query(
      `set local search_path = pg_temp, ${schema};
       ${tables.map(({ name }) => `create temp table ${name} (like ${schema}.${name} including all)`).join(';')}`,
    );
    return new Map(tables.map(({ name, columns }) => [name, columns]));
  }
}
