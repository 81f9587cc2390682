import { type EntryRole, type ErrorCode, type Json, type LedgerEvent, name, PLATFORM } from '@readback/contracts';
import { canonical, entryText, sha256 } from '@readback/proof';

export interface Publisher {
  workspace: string;
  publisher: string;
  role: EntryRole;
}

export interface Objection {
  code: ErrorCode;
  message: string;
}

/** An event on its way to the ledger. */
export interface Draft {
  id: string;
  publisher: string;
  role: EntryRole;
  event: LedgerEvent;
  /** The event's canonical text. */
  text: string;
  /** Set when the event may not be published: the ledger records its refusal instead. */
  objection?: Objection;
}

export function draftOf(origin: Publisher, event: LedgerEvent): Draft {
  const text = canonical(event);
  return { id: sha256(entryText(origin, text)), publisher: origin.publisher, role: origin.role, event, text };
}

export const platformDraft = (workspace: string, event: LedgerEvent): Draft =>
  draftOf({ workspace, ...PLATFORM }, event);

/** The record that an item was refused, with the rule and the item. */
export function refusalOf(workspace: string, refused: Draft, { code, message }: Objection): Draft {
  // A forged platform event was never validated, so its fields may hold anything.
  const [run, agent, scope_key] = [refused.event.run, refused.event.agent, refused.event.scope_key].map(
    (text) => name.safeParse(text).data,
  );
  return platformDraft(workspace, {
    type: 'refusal',
    run,
    agent,
    scope_key,
    code,
    rule: { id: code, text: message },
    by: { publisher: refused.publisher, role: refused.role },
    refused_id: refused.id,
    refused: refused.event as Json,
  });
}
