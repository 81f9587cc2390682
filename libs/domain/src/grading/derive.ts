import { type EventOf, fitsIn, type Json, LIMITS } from '@readback/contracts';
import { canonical, sha256 } from '@readback/proof';
import type { Matcher, RE2JS } from 're2js';
import type { Catalog } from '../controls/catalog';
import type { Control } from '../controls/control';
import { confirms, fitOf, toldBy } from '../controls/judge-call';
import { trigramsOf } from '../controls/saying';
import type { Recorded } from '../ledger/recorded';
import { actionAssertion } from './assertion';
import type { Action, Result } from './call';
import type { Subject } from './subject';

/** A derived claim, before it is given its place. */
export type Derived = Pick<Subject, 'id' | 'publisher' | 'role' | 'event' | 'control' | 'derivedFrom' | 'ungraded'>;

const MAX_SUMMARY_LENGTH = Math.floor(LIMITS.summaryBytes / 3);

/** The first few claims of one match repeat it. The rest get its start, or their text would grow with the square of its length. */
const [WHOLE_SUMMARIES, SHORT_SUMMARY_LENGTH] = [16, 100];

const shortened = (text: string, length: number) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** What is longer than a name can be is no entity and no param. */
const isName = (text: string | null | undefined): text is string => Boolean(text) && fitsIn(text!, LIMITS.nameBytes);

function derived(
  source: Recorded<'turn' | 'action'>,
  control: Control,
  own: Pick<EventOf<'claim'>, 'summary' | 'entity' | 'params' | 'call_id'>,
  origin: Json = source.id,
): Derived {
  const { run, agent, scope_key, source_type, turn, event_ts, undated } = source.event;
  return {
    id: sha256(canonical({ derived_from: origin, control: control.id, entity: own.entity, params: own.params })),
    publisher: source.publisher,
    role: source.role,
    control,
    derivedFrom: source.id,
    event: { type: 'claim', run, agent, scope_key, source_type, turn, event_ts, undated, control: control.id, ...own },
  };
}

/** What is left of `searchedCharacters`. A search may read on to the end before it settles for a near match. */
interface Budget {
  left: number;
}

function* matchesOf(pattern: RE2JS, text: string, budget: Budget): Generator<Matcher> {
  // Testing is far cheaper than finding groups, and most turns match nothing.
  if (!pattern.test(text)) return;
  for (const matcher = pattern.matcher(text); budget.left >= 0 && matcher.find();) {
    budget.left -= text.length - matcher.end();
    if (matcher.group()) yield matcher;
  }
}

function* entitiesIn(
  said: string,
  named: string | undefined,
  pattern: RE2JS | undefined,
  budget: Budget,
): Generator<string | undefined> {
  const found = new Set<string>();
  if (named === undefined && pattern) {
    for (const match of matchesOf(pattern, said, budget)) {
      const entity = match.group();
      if (isName(entity) && found.size < found.add(entity).size) yield entity;
    }
  }
  if (found.size === 0 && (named !== undefined || budget.left >= 0)) yield named;
}

function* patternsFor({ seq, event }: Recorded<'turn'>, catalog: Catalog): Generator<[Control, RE2JS]> {
  let trigrams: Uint8Array | undefined;
  for (const control of catalog.saying(seq)) {
    trigrams ??= trigramsOf(event.text);
    for (const { pattern, mayMatch } of control.says) if (mayMatch(trigrams)) yield [control, pattern];
  }
}

/** The claims that an assistant's turn makes. Equal ones have equal ids. */
export function* claimsSaid(turn: Recorded<'turn'>, catalog: Catalog): Generator<Derived> {
  if (turn.event.role !== 'assistant') return;
  const budget = { left: LIMITS.searchedCharacters };
  for (const [control, pattern] of patternsFor(turn, catalog)) {
    const seen = new Set<string>();
    for (const match of matchesOf(pattern, turn.event.text, budget)) {
      const said = match.group()!;
      const groups = Object.keys(pattern.namedGroups()).map((name) => [name, match.group(name)] as const);
      if (seen.size === seen.add(JSON.stringify([said, groups])).size) continue;
      const { entity: named, ...rest } = Object.fromEntries(groups.filter(([, text]) => isName(text))) as Record<
        string,
        string
      >;
      const params = Object.keys(rest).length > 0 ? rest : undefined;
      let count = 0;
      for (const entity of entitiesIn(said, named, control.entities, budget)) {
        const summary = shortened(said, count++ < WHOLE_SUMMARIES ? MAX_SUMMARY_LENGTH : SHORT_SUMMARY_LENGTH);
        yield derived(turn, control, { summary, entity, params });
      }
    }
    if (budget.left >= 0) continue;
    const rest = derived(turn, control, { summary: 'Further claims of this turn, if it makes any' }, [turn.id]);
    yield {
      ...rest,
      ungraded: 'the turn is too long to search for so many matches: split it, or publish the claims',
    };
    return;
  }
}

/** The claims that a call took effect, under the controls in force at `seq`. Without `results`, any that it may make. */
export function* claimsDone(
  action: Action,
  results: Result[] | undefined,
  seq: number,
  catalog: Catalog,
): Generator<Derived> {
  for (const control of catalog.calling(action.event.name, seq)) {
    const rule = control.action!;
    const scope = toldBy(rule, action.event);
    if (
      fitOf(rule, action.event, scope).kind !== 'match' ||
      results?.some(({ event }) => confirms(rule, event, scope).holds) === false
    )
      continue;
    const [entity, params] = [isName(scope.entity) ? scope.entity : undefined, scope.params];
    const { run, call_id, turn = null } = action.event;
    // Two observers' records of one call make one claim, under the same id whichever came first.
    const origin = results && [run, call_id, turn];
    yield derived(action, control, { summary: actionAssertion(rule, scope), entity, params, call_id }, origin);
  }
}

/** Stands for `first` and the claims after it, for which their event has no place. */
export function inPlaceOfRest(first: Derived): Derived {
  const kept = (LIMITS.claimsPerEvent - 1).toLocaleString('en');
  return {
    ...first,
    id: sha256(canonical({ rest_from: first.id })),
    event: {
      ...first.event,
      summary: `Further claims of this event, after its first ${kept}`,
      entity: undefined,
      params: undefined,
    },
    ungraded: `only the first ${kept} claims that one event makes are graded: split the event, or publish the claims`,
  };
}
