import type { Citation } from '@readback/contracts';
import type { Recorded } from './recorded';

const part = (text: string): string => JSON.stringify(text).slice(1, -1);

/**
 * A ref is a name by which entries are looked up across runs. It is plain text with no NUL and no half surrogate,
 * and it is stored, so its spelling is part of the database format.
 */
export const ref = {
  /** Every entry answers to this one, which is resolved by id. */
  event: (id: string) => `event:${id}`,
  providerId: (id: string) => `provider_id:${part(id)}`,
  ack: (provider: string, id: string) => `ack:${part(provider)}\x1f${part(id)}`,
  state: (publisher: string, entity: string) => `state:${part(publisher)}\x1f${part(entity)}`,
  supersedes: (claimId: string) => `supersedes:${claimId}`,
  /** The answer or time-out that closed a question. */
  closes: (questionId: string) => `closes:${questionId}`,
  artifact: (sha256: string) => `artifact:${sha256}`,
  artifactName: (name: string) => `artifact_name:${part(name)}`,
  definition: (kind: string, id: string) => `definition:${kind}\x1f${part(id)}`,
  /** What became of an item that has no entry of its own: its refusal, or the entry that it duplicates. */
  fate: (id: string) => `fate:${id}`,
};

export const eventIdOf = (name: string): string | undefined => (name.startsWith('event:') ? name.slice(6) : undefined);

/** The provider of an ack's ref. */
export const providerOf = (name: string): string | undefined =>
  name.startsWith('ack:') ? (JSON.parse(`"${name.slice(4, name.indexOf('\x1f'))}"`) as string) : undefined;

/** The ref of what a citation cites, unless that is a URL. */
export const sourceRef = (cite: Pick<Citation, 'artifact' | 'event'>): string | undefined =>
  cite.artifact !== undefined
    ? ref.artifact(cite.artifact)
    : cite.event !== undefined
      ? ref.event(cite.event)
      : undefined;

const NONE: readonly string[] = [];

export function refsOf({ event, publisher }: Pick<Recorded, 'event' | 'publisher'>): readonly string[] {
  switch (event.type) {
    case 'claim':
      return event.supersedes === undefined ? NONE : [ref.supersedes(event.supersedes)];
    case 'result':
      return event.provider_id === undefined ? NONE : [ref.providerId(event.provider_id)];
    case 'ack':
      return [ref.ack(event.provider, event.provider_id), ref.providerId(event.provider_id)];
    case 'state':
      return [ref.state(publisher, event.entity)];
    case 'answer':
    case 'question_timeout':
      return [ref.closes(event.question)];
    case 'artifact':
      return [ref.artifact(event.sha256), ...(event.name === undefined ? [] : [ref.artifactName(event.name)])];
    case 'definition':
      return [ref.definition(event.kind, event.id)];
    case 'refusal':
      return event.refused_id === undefined ? NONE : [ref.fate(event.refused_id)];
    default:
      return NONE;
  }
}
