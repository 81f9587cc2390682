import { authorityOf } from '@readback/contracts';
import type { Draft } from './draft';
import type { Recorded } from './recorded';
import { eventIdOf, ref, refsOf, sourceRef } from './refs';

/** The earlier entries that sequencing must be shown. */
export interface Lookups {
  ids: string[];
  idempotency: { publisher: string; key: string }[];
  /** Of each ref, the latest entry. */
  refs: string[];
}

function refsNeeded({ event }: Draft): (string | undefined)[] | undefined {
  switch (event.type) {
    case 'claim':
      return event.supersedes === undefined ? undefined : [ref.event(event.supersedes)];
    case 'question':
      return event.evidence.map(sourceRef);
    case 'answer':
    case 'question_timeout':
      return [ref.event(event.question), ref.closes(event.question)];
    case 'definition':
      return [ref.definition(event.kind, event.id)];
    case 'artifact':
      return event.name === undefined ? undefined : [ref.artifactName(event.name)];
    default:
      return undefined;
  }
}

export function lookupsFor(drafts: Iterable<Draft>): Lookups {
  const lookups: Lookups = { ids: [], idempotency: [], refs: [] };
  for (const draft of drafts) {
    const key = draft.objection ? undefined : draft.event.idempotency_key;
    // An entry with the same id has the same key, so one look-up finds both.
    if (key === undefined) lookups.ids.push(draft.id);
    else lookups.idempotency.push({ publisher: draft.publisher, key });
    if (draft.objection) continue;
    for (const name of refsNeeded(draft) ?? []) {
      if (name === undefined) continue;
      const id = eventIdOf(name);
      if (id === undefined) lookups.refs.push(name);
      else lookups.ids.push(id);
    }
  }
  return lookups;
}

// An agent that shares a name with trusted code cannot take its keys.
const keyOf = ({ publisher, role, event }: Pick<Draft, 'publisher' | 'role' | 'event'>): string | undefined =>
  event.idempotency_key === undefined ? undefined : `${publisher}\0${authorityOf(role)}\0${event.idempotency_key}`;

/** The entries that were looked up, and those sequenced since. */
export class Earlier {
  private readonly ids = new Map<string, Recorded>();
  private readonly keys = new Map<string, Recorded>();
  private readonly refs = new Map<string, Recorded>();

  add(entry: Recorded): void {
    this.ids.set(entry.id, entry);
    const key = keyOf(entry);
    if (key !== undefined) this.keys.set(key, entry);
    for (const name of refsOf(entry)) if (entry.seq >= (this.refs.get(name)?.seq ?? 0)) this.refs.set(name, entry);
  }

  byId(id: string): Recorded | undefined {
    return this.ids.get(id);
  }

  byKeyOf(draft: Draft): Recorded | undefined {
    const key = keyOf(draft);
    return key === undefined ? undefined : this.keys.get(key);
  }

  latest(name: string): Recorded | undefined {
    const id = eventIdOf(name);
    return id === undefined ? this.refs.get(name) : this.ids.get(id);
  }
}
