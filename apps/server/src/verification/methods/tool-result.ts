import type { Sql } from '@readback/platform';
import { Ledger } from '../../ledger/ledger';
import { collect } from '../../ledger/rows';
import type { Method } from './method';

/** The outputs of the confirming results, which the operator accepts as authoritative. */
export const toolResultMethod = (database: Sql): Method => ({
  async read(_, { ws, task }) {
    const results = await collect(new Ledger(database, ws).at<'result'>(task.results ?? []));
    return { outputs: results.map(({ event }) => event.output ?? null), results: results.map(({ id }) => id) };
  },
});
