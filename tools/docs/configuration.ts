import { configFile } from '../../apps/server/src/config/config-file';
import { choicesOf, elementOf, fieldTable, membersOf, type Schema, schemaOf, sharedBy } from './fields';
import { code, page } from './markdown';

function section([name, member]: [string, Schema]): string[] {
  const collection = choicesOf(member)[0]!;
  const kinds = choicesOf(elementOf(collection));
  const shared = sharedBy(kinds);
  return [
    `## ${code(name)}`,
    collection.type === 'array' ? 'A list of entries.' : 'Entries by name.',
    fieldTable(kinds[0]!, (field) => shared.includes(field)),
    ...kinds.flatMap((kind) => {
      const method = Object.fromEntries(membersOf(kind)).method?.const;
      if (!method) return [];
      return [`### \`method: ${method}\``, fieldTable(kind, (field) => field !== 'method' && !shared.includes(field))];
    }),
  ];
}

export const configurationPage = (): string =>
  page('The configuration file', "the file's schema", [
    '[Running and configuring the server](../configuration.md) has an example, and the environment variables.',
    ...membersOf(schemaOf(configFile)).flatMap(section),
  ]);
