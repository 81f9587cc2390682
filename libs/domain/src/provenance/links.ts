import type { Relation } from '@readback/contracts';
import type { Grade } from '../grading/grade';
import type { Recorded } from '../ledger/recorded';
import { ref, sourceRef } from '../ledger/refs';

/** An edge that an event states. Its ends are refs of events or artifacts. */
export interface Link {
  dependent: string;
  source: string;
  /** `upload` is no edge: it says that an event's id is another name for an artifact. */
  relation: Relation | 'upload';
  seq: number;
}

const NONE: readonly Link[] = [];
const LINKING = new Set(['artifact', 'question', 'answer', 'question_timeout']);

/** The links that an entry states, each once. */
export function linksOf({ id, seq, event }: Recorded): readonly Link[] {
  if (!event.cites && !LINKING.has(event.type) && !(event.type === 'claim' && event.supersedes)) return NONE;
  const self = event.type === 'artifact' ? ref.artifact(event.sha256) : ref.event(id);
  const linksTo = (relation: Relation, sources: (string | undefined)[]) =>
    [...new Set(sources)].flatMap((source): Link[] =>
      source === undefined || source === self ? [] : [{ dependent: self, source, relation, seq }],
    );
  const cited = linksTo(
    'cites',
    [...(event.cites ?? []), ...(event.type === 'question' ? event.evidence : [])].map(sourceRef),
  );
  switch (event.type) {
    case 'claim':
      return cited.concat(linksTo('supersedes', [event.supersedes && ref.event(event.supersedes)]));
    case 'answer':
    case 'question_timeout':
      return cited.concat(linksTo('answers', [ref.event(event.question)]));
    case 'artifact':
      return cited.concat(linksTo('derived_from', event.derived_from?.map(ref.artifact) ?? []), {
        dependent: ref.event(id),
        source: self,
        relation: 'upload',
        seq,
      });
    default:
      return cited;
  }
}

/** The ids of the events that a grade lists, each once. Cited sources are left out, since links lead to those. */
export function witnessesOf({ evidence, findings }: Pick<Grade, 'evidence' | 'findings'>): string[] {
  const ids = evidence.filter(({ kind }) => kind !== 'citation').map(({ id }) => id);
  for (const finding of findings) ids.push(...finding.evidence);
  return [...new Set(ids)];
}
