import { gistOf } from '@readback/contracts';
import type { EventQuery } from '@readback/sdk';
import { connect } from '../connect';
import { type JsonOption, type ListOptions, queryOf } from '../options';
import { printList } from '../output/listing';
import { clipped } from '../output/table';
import { printJson } from '../output/terminal';

export function listEntries(options: ListOptions): Promise<void> {
  const { events } = connect();
  return printList((query: EventQuery) => events.list(query), options, {
    noun: 'entries',
    head: ['seq', 'recorded', 'publisher', 'authority', 'type', 'run', 'what', 'id'],
    row: ({ seq, recorded_at, publisher, authority, event, id }) => [
      seq,
      recorded_at,
      publisher,
      authority,
      event.type,
      event.run,
      clipped(gistOf(event)),
      id,
    ],
  });
}

/** An entry is raw JSON, so it is shown as that with or without `--json`. */
export async function showEntry(id: string, { json, ...asOf }: JsonOption): Promise<void> {
  printJson(await connect().events.get(id, queryOf(asOf)));
}
