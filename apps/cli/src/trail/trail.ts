import type { LedgerEvent } from '@readback/contracts';
import type { EventQuery } from '@readback/sdk';
import { connect } from '../connect';
import { type JsonOption, type ListOptions, queryOf } from '../options';
import { printList } from '../output/listing';
import { clipped } from '../output/table';
import { printJson } from '../output/terminal';

const jsonOf = (value: unknown) => JSON.stringify(value) ?? '';

/** An event in a few words. */
function gistOf(event: LedgerEvent): string {
  switch (event.type) {
    case 'claim':
      return event.summary;
    case 'decision':
      return `${event.outcome}: ${event.summary}`;
    case 'turn':
      return `${event.role}: ${event.text}`;
    case 'selection':
      return `${event.name} = ${event.entity}`;
    case 'action':
      return `${event.name}(${jsonOf(event.arguments)})`;
    case 'result':
      return (event.ok === false ? 'failed: ' : '') + jsonOf(event.output);
    case 'verification':
      return `${event.check.capability}: ${event.outcome}`;
    case 'definition':
      return `${event.kind} ${event.id} v${event.version}`;
    case 'key':
      return `${event.name} (${event.role})`;
    case 'refusal':
      return `${event.code}: ${event.rule.text}`;
    default: {
      const { type, run, agent, event_ts, idempotency_key, ...fields } = event;
      return jsonOf(fields).slice(1, -1);
    }
  }
}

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
