import { gistOf, isCitationCheck, type LedgerEvent } from '@readback/contracts';
import { figure } from '../packets/figures';
import { shortId } from '../ui/words';

const LINE_CHARACTERS = 300;

/** A sentence for the types whose gist is only their fields, or leaves out what a reader of evidence needs. */
function sentenceOf(event: LedgerEvent): string | undefined {
  switch (event.type) {
    case 'ack':
      return `${event.provider} ${event.ok === undefined ? 'reported on' : event.ok ? 'accepted' : 'rejected'} ${event.provider_id}`;
    case 'approval':
      return `${event.by} ${event.approved ? 'approved' : 'denied'} the call ${event.call_id}`;
    case 'key_revocation':
      return `${event.requested_by.publisher} revoked the key ${event.key_id}`;
    case 'run_end':
      return 'Every call of the run has been published';
    case 'answer':
      return [event.choice, event.text].filter(Boolean).join(': ');
    case 'question_timeout':
      return `Nobody answered the question ${shortId(event.question)} in time`;
    case 'verification': {
      const { check, outcome, reason } = event;
      const asked = isCitationCheck(check) ? `source has "${check.contains}"` : `${check.capability}(${check.entity})`;
      return `${asked}: ${outcome}${reason ? `, ${reason}` : ''}`;
    }
    case 'verification_request':
      return `Read the claim ${shortId(event.claim)} back again`;
    case 'packet':
      return `${event.observation.metric} is ${figure(event.observation.current_value, event.observation.unit)}`;
    case 'packet_rerun':
      return `The packet ${shortId(event.packet)} was ${event.reproduced ? '' : 'not '}reproduced`;
    case 'exploration':
      return event.sql;
    default:
      return undefined;
  }
}

/** An event in one line. The raw event has all of it. */
export function describe(event: LedgerEvent): string {
  const words = sentenceOf(event) ?? (gistOf(event) || '(no content)');
  return words.length > LINE_CHARACTERS ? `${words.slice(0, LINE_CHARACTERS)}…` : words;
}
