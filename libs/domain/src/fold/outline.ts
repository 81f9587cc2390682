import type { LedgerEvent } from '@readback/contracts';
import { gatedPart } from '../controls/packet-gate';
import type { Recorded } from '../ledger/recorded';
import { kept } from './run';

/** What a claim in another run needs of an entry. */
export function outline(entry: Recorded): Recorded {
  const { event } = entry;
  return kept(entry, {
    type: event.type,
    event_ts: event.event_ts,
    ok: event.type === 'ack' ? event.ok : undefined,
    ...(event.type === 'packet' && gatedPart(event)),
  } as LedgerEvent);
}
