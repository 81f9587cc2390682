import type { LedgerEvent } from './events';

const jsonOf = (value: unknown) => JSON.stringify(value) ?? '';

/** An event in a few words. */
export function gistOf(event: LedgerEvent): string {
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
    case 'artifact':
      return event.name === undefined ? `${event.size} bytes` : `${event.name} v${event.version}`;
    case 'question':
      return event.question;
    case 'packet':
      return `${event.query.id}: ${event.observation.current_value ?? 'no data'} ${event.observation.unit}`;
    case 'packet_rerun':
      return event.reproduced ? 'reproduced' : 'not reproduced';
    case 'exploration':
      return event.sql;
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
