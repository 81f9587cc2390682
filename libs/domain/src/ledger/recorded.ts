import { authorityOf, type EntryRole, type EventOf, type EventType, instantOf } from '@readback/contracts';

/** An entry of the ledger. `recordedAt` is in milliseconds since 1970. */
export interface Recorded<T extends EventType = EventType> {
  seq: number;
  id: string;
  recordedAt: number;
  publisher: string;
  role: EntryRole;
  event: EventOf<T>;
}

/** An entry with its event's canonical text. */
export interface Stored<T extends EventType = EventType> extends Recorded<T> {
  text: string;
}

export const is = <T extends EventType>(entry: Recorded, type: T): entry is Recorded<T> => entry.event.type === type;

export const isObserved = (entry: Pick<Recorded, 'role'>): boolean => authorityOf(entry.role) === 'observed';

/** When the event says that it happened, else when it was recorded. */
export const happenedAt = ({ event, recordedAt }: Pick<Recorded, 'event' | 'recordedAt'>): number =>
  event.event_ts === undefined ? recordedAt : instantOf(event.event_ts);

/** The time that age runs from: an agent's own `event_ts` is not trusted. */
export const trustedTime = (entry: Pick<Recorded, 'event' | 'recordedAt' | 'role'>): number =>
  isObserved(entry) ? happenedAt(entry) : entry.recordedAt;

/** A claim outside any run is graded in a run of its own, under a name that no publisher can use. */
export const ownRun = (claimId: string): string => `\x01${claimId}`;

/** The run whose state an entry belongs to. */
export function runOf({ id, event }: Pick<Recorded, 'id' | 'event'>): string | undefined {
  if (event.run !== undefined) return event.run;
  if (event.type === 'claim') return event.control !== undefined || event.cites?.length ? ownRun(id) : undefined;
  return event.type === 'verification' || event.type === 'verification_request' ? ownRun(event.claim) : undefined;
}
