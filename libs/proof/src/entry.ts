import { canonical } from './canonical';

/** Whose event it is. Part of the event's identity. */
export interface Origin {
  workspace: string;
  publisher: string;
  role: string;
}

/** The text whose SHA-256 is an entry's id: the canonical `{event, publisher, role, workspace}`. */
export const entryText = ({ publisher, role, workspace }: Origin, canonicalEvent: string): string =>
  `{"event":${canonicalEvent},"publisher":${canonical(publisher)},"role":"${role}","workspace":"${workspace}"}`;

/** An entry's leaf in the Merkle tree: the canonical `{id, recorded_at, seq}`. */
export const leafText = (id: string, recordedAt: string, seq: number): string =>
  `{"id":"${id}","recorded_at":"${recordedAt}","seq":${seq}}`;

/** An entry, as far as a proof covers it. */
export interface ProvenEntry extends Origin {
  seq: number;
  id: string;
  recorded_at: string;
  event: Record<string, unknown>;
}

/** Whether the members that a file gave have the types of an entry's. */
export function isEntry(members: Partial<Record<keyof ProvenEntry, unknown>>): members is ProvenEntry {
  const { seq, id, recorded_at, workspace, publisher, role, event } = members;
  const texts = [id, recorded_at, workspace, publisher, role];
  return (
    Number.isSafeInteger(seq) && texts.every((text) => typeof text === 'string') && typeof event === 'object' && !!event
  );
}
