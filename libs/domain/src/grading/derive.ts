import { type EventOf, fitsIn, LIMITS } from '@readback/contracts';
import { canonical, sha256 } from '@readback/proof';
import type { Matcher, RE2JS } from 're2js';
import type { Catalog } from '../controls/catalog';
import type { Control } from '../controls/control';
import { confirms, fitOf, toldBy } from '../controls/judge-call';
import type { Recorded } from '../ledger/recorded';
import { actionAssertion } from './assertion';
import type { Action, Result } from './call';
import type { Subject } from './subject';

/** A derived claim, before it is given its place. */
export type Derived = Pick<Subject, 'id' | 'publisher' | 'role' | 'event' | 'control' | 'derivedFrom'>;

const MAX_SUMMARY_LENGTH = Math.floor(LIMITS.summaryBytes / 3);

/** What is longer than a name can be is no entity and no param. */
const isName = (text: string | null | undefined): text is string => Boolean(text) && fitsIn(text!, LIMITS.nameBytes);

function derived(
  source: Recorded<'turn' | 'action'>,
  control: Control,
  own: Pick<EventOf<'claim'>, 'summary' | 'entity' | 'params' | 'call_id'>,
): Derived {
  const { run, agent, scope_key, source_type, turn, event_ts, undated } = source.event;
  return {
    id: sha256(canonical({ derived_from: source.id, control: control.id, entity: own.entity, params: own.params })),
    publisher: source.publisher,
    role: source.role,
    control,
    derivedFrom: source.id,
    event: { type: 'claim', run, agent, scope_key, source_type, turn, event_ts, undated, control: control.id, ...own },
  };
}

function* matchesOf(pattern: RE2JS, text: string): Generator<Matcher> {
  // Testing is far cheaper than finding groups, and most turns match nothing.
  if (!pattern.test(text)) return;
  for (const matcher = pattern.matcher(text); matcher.find();) if (matcher.group()) yield matcher;
}

function* entitiesIn(
  said: string,
  named: string | undefined,
  pattern: RE2JS | undefined,
): Generator<string | undefined> {
  let found = false;
  if (named === undefined && pattern) {
    for (const match of matchesOf(pattern, said)) {
      if (!isName(match.group())) continue;
      found = true;
      yield match.group()!;
    }
  }
  if (!found) yield named;
}

/** The claims that an assistant's turn makes. Equal ones have equal ids. */
export function* claimsSaid(turn: Recorded<'turn'>, catalog: Catalog): Generator<Derived> {
  if (turn.event.role !== 'assistant') return;
  for (const control of catalog.saying(turn.seq)) {
    for (const pattern of control.says) {
      for (const match of matchesOf(pattern, turn.event.text)) {
        const said = match.group()!;
        const groups = Object.keys(pattern.namedGroups()).map((name) => [name, match.group(name)] as const);
        const { entity: named, ...rest } = Object.fromEntries(groups.filter(([, text]) => isName(text))) as Record<
          string,
          string
        >;
        const params = Object.keys(rest).length > 0 ? rest : undefined;
        const summary = said.length > MAX_SUMMARY_LENGTH ? `${said.slice(0, MAX_SUMMARY_LENGTH - 1)}…` : said;
        for (const entity of entitiesIn(said, named, control.entities))
          yield derived(turn, control, { summary, entity, params });
      }
    }
  }
}

/** The claims that a call took effect, under the controls in force at `seq`. */
export function* claimsDone(action: Action, results: Result[], seq: number, catalog: Catalog): Generator<Derived> {
  for (const control of catalog.calling(action.event.name, seq)) {
    const rule = control.action!;
    const scope = toldBy(rule, action.event);
    if (
      fitOf(rule, action.event, scope).kind !== 'match' ||
      !results.some(({ event }) => confirms(rule, event, scope).holds)
    )
      continue;
    const [entity, params] = [isName(scope.entity) ? scope.entity : undefined, scope.params];
    yield derived(action, control, {
      summary: actionAssertion(rule, scope),
      entity,
      params,
      call_id: action.event.call_id,
    });
  }
}
