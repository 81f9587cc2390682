import { type FoldSource, ref, type Watch } from '@readback/domain';
import type { Sql } from '@readback/platform';
import { Ledger } from '../ledger/ledger';

/** What a fold reads, from the ledger and from the watches of one view. */
export function viewSource(sql: Sql, ws: number, view: number): FoldSource {
  const ledger = new Ledger(sql, ws);
  return {
    definitions: (before) => ledger.ofType('definition', before),
    runs: (runs, before) => ledger.ofRuns(runs, before),
    referring: (refs, before) => ledger.referring(refs, before),
    async watches(refs) {
      const text =
        'select w.ref, w.run from unnest($2::text[]) name, lateral (select * from watches where view = $1 and ref = name offset 0) w';
      return (await sql.query<Watch>(text, [view, [...new Set(refs)]])).map((watch) => ({
        ref: watch.ref,
        run: JSON.parse(watch.run) as string,
      }));
    },
    async watchesEvents() {
      const text = 'select from watches where view = $1 and ref > $2 and ref < $3 limit 1';
      return (await sql.query(text, [view, ref.event(''), ref.event('g')])).length > 0;
    },
  };
}
