import type { EventOf } from '@readback/contracts';
import { canonical } from '@readback/proof';
import type { Draft, Objection } from './draft';
import type { Earlier } from './earlier';
import { is, type Recorded } from './recorded';
import { ref, sourceRef } from './refs';

/** Whether a draft repeats the entry that has its idempotency key, `event_ts` aside. */
export const repeats = (draft: Draft, first: Recorded): boolean =>
  canonical({ ...draft.event, event_ts: undefined }) === canonical({ ...first.event, event_ts: undefined });

function toCorrection({ publisher, role }: Draft, id: string, earlier: Earlier): Objection | undefined {
  const older = earlier.byId(id);
  if (!older || !is(older, 'claim'))
    return { code: 'unknown_claim', message: `supersedes: no published claim has the id ${id}` };
  if (role !== 'agent' || older.publisher === publisher) return undefined;
  if (older.role === 'agent' && older.event.control === undefined) return undefined;
  return {
    code: 'forbidden',
    message: "supersedes: an agent may supersede its own claims, and other agents' claims that name no control",
  };
}

function toQuestion({ evidence }: EventOf<'question'>, earlier: Earlier): Objection | undefined {
  const at = evidence.findIndex((cite) => {
    const name = sourceRef(cite);
    return name !== undefined && (earlier.latest(name)?.event.type ?? 'refusal') === 'refusal';
  });
  return at < 0
    ? undefined
    : { code: 'unknown_evidence', message: `evidence[${at}]: the cited source is not in the ledger` };
}

function toClosing(
  event: EventOf<'answer' | 'question_timeout'>,
  time: number,
  earlier: Earlier,
): Objection | undefined {
  const asked = earlier.byId(event.question);
  if (!asked || !is(asked, 'question')) {
    return { code: 'unknown_question', message: `question: no question has the id ${event.question}` };
  }
  const { choices, timeout_ms = Infinity } = asked.event;
  const closing = earlier.latest(ref.closes(asked.id));
  if (closing?.event.type === 'answer')
    return { code: 'already_answered', message: 'question: the first answer stands' };
  if (event.type === 'question_timeout') return undefined;
  if (closing || time > asked.recordedAt + timeout_ms)
    return { code: 'conflict', message: 'question: it has timed out' };
  if (choices && !choices.includes(event.choice ?? '')) {
    return { code: 'invalid_event', message: `choice: must be one of ${choices.slice(0, 20).join(', ')}` };
  }
  return undefined;
}

/** Why the ledger as it stands at `time` cannot take a new event, if it cannot. */
export function objectionTo(draft: Draft, time: number, earlier: Earlier): Objection | undefined {
  const { event } = draft;
  switch (event.type) {
    case 'claim':
      return event.supersedes === undefined ? undefined : toCorrection(draft, event.supersedes, earlier);
    case 'question':
      return toQuestion(event, earlier);
    case 'answer':
    case 'question_timeout':
      return toClosing(event, time, earlier);
    default:
      return undefined;
  }
}

/**
 * Definitions and named artifacts are numbered here, where their order is known. Gives the event with its version,
 * or the current version's entry when the draft changes nothing.
 */
export function versioned(
  { event }: Draft,
  earlier: Earlier,
): { event: Draft['event'] } | { current: Recorded } | undefined {
  if (event.type === 'definition') {
    const current = earlier.latest(ref.definition(event.kind, event.id)) as Recorded<'definition'> | undefined;
    if (current && canonical(current.event.definition) === canonical(event.definition)) return { current };
    return { event: { ...event, version: (current?.event.version ?? 0) + 1 } };
  }
  if (event.type === 'artifact' && event.name !== undefined) {
    const current = earlier.latest(ref.artifactName(event.name)) as Recorded<'artifact'> | undefined;
    if (!current) return { event: { ...event, version: 1 } };
    const { version, sha256, derived_from } = current.event;
    // The same bytes from another publisher are the same version, recorded with that publisher's authority.
    const [next, sources = []] = sha256 === event.sha256 ? [version, derived_from] : [version + 1, [sha256]];
    const all = [...new Set([...(event.derived_from ?? []), ...sources])].sort();
    return { event: { ...event, version: next, derived_from: all.length > 0 ? all : undefined } };
  }
  return undefined;
}
