import type { Json } from '@readback/contracts';
import { type Alias, LineCounter, parseDocument, visit, type YAMLMap } from 'yaml';

/** Reads YAML that holds secrets. The parser's own messages quote the text, so an error has only a place and a code. */
export function parseSecretYaml(text: string): Json {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });
  const refuse = (offset: number, what: string): never => {
    const { line, col } = lineCounter.linePos(offset);
    throw new Error(`${what} at line ${line}, column ${col}; a value that has punctuation needs quotes`);
  };
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) refuse(fault.pos[0], `not valid YAML (${fault.code})`);
  visit(document, {
    Alias: (_, alias: Alias) => void (alias.resolve(document) ?? refuse(alias.range![0], 'an alias has no anchor')),
    // In `{ secret: ab,cd }` the end of the secret would be refused by name, as an unknown field.
    Map(_, { flow, items, range }: YAMLMap) {
      if (flow && items.some(({ value }) => value === null)) refuse(range![0], 'a field has no value in the braces');
    },
  });
  return document.toJS() as Json;
}
