import { isCitationCheck, type LedgerEvent } from '@readback/contracts';
import { counted, shortId } from '../ui/words';

const LINE_CHARACTERS = 300;

const json = (value: unknown) => (value === undefined ? '' : typeof value === 'string' ? value : JSON.stringify(value));
const verdict = (ok: boolean | undefined, yes: string, no: string) => (ok === undefined ? '' : ok ? yes : no);

function wordsOf(event: LedgerEvent): string {
  switch (event.type) {
    case 'claim':
      return event.summary;
    case 'decision':
      return `${event.outcome} under ${event.rule.id}: ${event.summary}`;
    case 'turn':
      return `${event.role}: ${event.text}`;
    case 'selection':
      return `${event.name} = ${event.entity}`;
    case 'action':
      return `${event.name}(${json(event.arguments)})`;
    case 'result':
      return `${verdict(event.ok, 'ok ', 'failed ')}${json(event.output)}`;
    case 'ack':
      return `${event.provider} ${verdict(event.ok, 'accepted ', 'rejected ')}${event.provider_id}`;
    case 'approval':
      return `${event.by} ${verdict(event.approved, 'approved', 'denied')} the call ${event.call_id}`;
    case 'state':
      return `${event.entity} is ${json(event.state)}`;
    case 'run_end':
      return 'Every call of the run has been published';
    case 'question':
      return event.question;
    case 'answer':
      return [event.choice, event.text].filter(Boolean).join(': ');
    case 'question_timeout':
      return `Nobody answered the question ${shortId(event.question)} in time`;
    case 'verification': {
      const { check, outcome, reason, state } = event;
      const asked = isCitationCheck(check) ? `source has "${check.contains}"` : `${check.capability}(${check.entity})`;
      return `${outcome}, ${asked} ${reason ?? json(state)}`;
    }
    case 'verification_request':
      return `Read the claim ${shortId(event.claim)} back again`;
    case 'artifact':
      return `${event.name ?? shortId(event.sha256)}, version ${event.version}, ${counted(event.size, 'byte')}`;
    case 'definition':
      return `${event.kind} ${event.id}, version ${event.version}`;
    case 'refusal':
      return `Refused an item of ${event.by.publisher}: ${event.rule.text}`;
    case 'key':
      return `Key for ${event.name}, as ${event.role}`;
    case 'key_revocation':
      return `Revoked the key ${event.key_id}`;
    case 'workspace':
      return `Created the workspace ${event.name}`;
    case 'genesis':
      return `Opened the log of ${event.workspace}`;
    default:
      return json(event);
  }
}

/** An event in one line. The raw event has all of it. */
export function describe(event: LedgerEvent): string {
  const words = wordsOf(event);
  return words.length > LINE_CHARACTERS ? `${words.slice(0, LINE_CHARACTERS)}…` : words;
}
