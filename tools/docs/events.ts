import { entry, ITEMS, type ItemType, PLATFORM_EVENTS, PUBLISHES, ROLES } from '@readback/contracts';
import { choicesOf, fieldTable, type Schema, schemaOf, sharedBy } from './fields';
import { code, codes, page } from './markdown';

export function eventsPage(): string {
  const items = Object.entries(ITEMS).map(([type, schema]) => [type as ItemType, schemaOf(schema)] as const);
  const shared = sharedBy(items.map(([, schema]) => schema));
  const ownFields = (schema: Schema) =>
    fieldTable(schema, (name) => name !== 'type' && (!shared.includes(name) || !!schema.required?.includes(name)));
  return page('Events', 'the schemas in libs/contracts', [
    '[Publishing](../publishing.md) tells how to send them, and [grading](../grading.md) what they count for.',
    '## Fields of any event',
    'Besides these, an event has a `type`, which is `claim` by default, and the fields of that type.',
    fieldTable(items[0]![1], (name) => shared.includes(name)),
    '## Events that keys publish',
    ...items.flatMap(([type, schema]) => [
      `### ${code(type)}`,
      `Roles: ${codes(ROLES.filter((role) => PUBLISHES[role].includes(type)))}.`,
      ownFields(schema),
    ]),
    '## Events that Readback writes',
    ...Object.entries(PLATFORM_EVENTS).flatMap(([type, schema]) => [
      `### ${code(type)}`,
      ...choicesOf(schemaOf(schema)).map(ownFields),
    ]),
    '## An entry of the ledger',
    fieldTable(schemaOf(entry.omit({ event: true }))),
    'Its `event` is one of the above.',
  ]);
}
