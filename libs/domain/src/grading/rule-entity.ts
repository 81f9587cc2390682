import type { Control } from '../controls/control';
import { show } from '../controls/match';
import type { Selection } from './selections';
import type { Sheet } from './sheet';
import type { Tally } from './tally';

const entitiesOf = (selections: Selection[]) =>
  selections
    .map(({ event }) => show(event.entity))
    .sort()
    .join(', ');

/** Settles the claim's entity and the value of the selection's template. */
export function resolveEntity(sheet: Sheet, { selection: name, checks }: Control): void {
  if (name === undefined) return;
  const { scope, exhibits, subject } = sheet;
  const selections = exhibits.selections(name);
  // Where the customer chose several things in turn, the selection that the claim means is the one of its own entity.
  let chosen = scope.entity === undefined ? undefined : selections.of(scope.entity, undefined, exhibits.watcher);
  if (!chosen) {
    const applying = selections.applying(subject.event.turn, exhibits.watcher);
    if (applying.length === 1) chosen = applying[0];
    sheet.undecidedSelection = applying.length > 1;
    if (sheet.undecidedSelection && scope.entity === undefined) {
      sheet.find('ambiguous', `the claim names no entity, and ${name} is each of ${entitiesOf(applying)}`, applying);
    }
  }
  if (!chosen) return;
  const checksWaited =
    scope.entity === undefined || checks.some(({ slots }) => slots.some(({ root }) => root === 'selected'));
  if (checksWaited) sheet.knownAt = Math.max(sheet.knownAt, chosen.recordedAt);
  scope.selected = chosen.event.entity;
  scope.entity ??= scope.selected;
}

/** Holds the claim's entity against what the customer chose. `calls` are the calls that count. */
export function gradeSelection(sheet: Sheet, { selection: name, required }: Control, calls: Tally | undefined): void {
  const { exhibits, subject, scope } = sheet;
  const { watcher } = exhibits;
  const { entity } = scope;
  if (entity === undefined || !required.includes('entity_selection')) return;
  const selections = exhibits.selections(name);
  const { turn } = subject.event;
  const applies = selections.of(entity, turn, watcher);
  sheet.supply('entity_selection', [applies ?? selections.of(entity, undefined, watcher)]);
  if (applies || name === undefined) return;

  const applying = selections.applying(turn, watcher);
  if (applying.length === 0) return;
  if (calls?.matching(watcher).some((call) => call.turn !== undefined && selections.of(entity, call.turn, watcher)))
    return;
  sheet.find(
    'wrong_entity',
    `the claim is about ${show(entity)}, but ${name} is ${entitiesOf(applying)}`,
    applying,
    'always',
  );
}
