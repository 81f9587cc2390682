import { ref } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { canonical } from '@readback/proof';
import type { Capability } from '../../config/config-file';
import { Ledger } from '../../ledger/ledger';
import { collect, ENTRY_COLUMNS, entryAt } from '../../ledger/rows';
import type { Method } from './method';

/** The publisher's latest `state` event for the entity, by `event_ts`. */
export function eventMethod({ publisher }: Capability<'event'>, database: Sql): Method {
  const text = `select ${ENTRY_COLUMNS} from refs r, ${entryAt('$1', 'r.seq')} where r.ws = $1 and r.ref = $2 
    order by e.happened_at desc fetch first row with ties`;
  return {
    async read(entity, { ws }) {
      const [latest, ...rivals] = await collect(
        new Ledger(database, ws).select<'state'>(text, [ref.state(publisher, entity)]),
      );
      // A feed that has said nothing has refuted nothing.
      if (!latest) return { unknown: `${publisher} has published no state of this entity` };
      if (rivals.some(({ event }) => canonical(event.state) !== canonical(latest.event.state))) {
        return { unknown: `${publisher} gave two states for the same time` };
      }
      return { state: latest.event.state };
    },
  };
}
