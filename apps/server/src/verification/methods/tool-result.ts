import type { Sql } from '@readback/platform';
import { canonical } from '@readback/proof';
import { Ledger } from '../../ledger/ledger';
import { collect } from '../../ledger/rows';
import type { Method } from './method';

/** The output of the confirming result, which the operator accepts as authoritative. */
export function toolResultMethod(database: Sql): Method {
  return {
    async read(_, { ws, task }) {
      const outputs = (await collect(new Ledger(database, ws).at<'result'>(task.results ?? []))).map(
        ({ event }) => event.output ?? null,
      );
      if (outputs.length === 0) return { unknown: 'there is no confirming result' };
      if (new Set(outputs.map(canonical)).size > 1) return { unknown: 'the confirming results differ' };
      return { state: outputs[0]! };
    },
  };
}
