import { type Json, messageOf, parseJson } from '@readback/contracts';
import { JSONParser } from '@streamparser/json';
import { JsonSplitter, type Piece, type Place } from './json-splitter';
import type { Input } from './open-input';
import { decode, FileFault } from './text';

export type Located = Place & { value: Json };

/** How many lines come before the first fault. `JSON.parse` does not always say where that is. */
function soundLines(text: string): number {
  const lines = text.trimEnd().split('\n');
  const parser = new JSONParser({ paths: [], keepStack: false, separator: '' });
  parser.onValue = () => {};
  let count = 0;
  try {
    for (; count < lines.length - 1; count++) parser.write(`${lines[count]}\n`);
  } catch {
    // The parser stopped on the line that is sought.
  }
  return count;
}

function parse({ bytes, ...place }: Piece, file: string): Located {
  const text = decode(bytes, file, place.line);
  try {
    return { ...place, value: parseJson(text) };
  } catch (error) {
    const line = place.line + soundLines(text);
    const start = line === place.line ? '' : ` (in the value that starts on line ${place.line})`;
    const reason = messageOf(error).replace(/( in JSON)? at position .*|, (\.\.\.)?".* is not valid JSON$/s, '');
    throw new FileFault(file, line, `not valid JSON: ${reason}${start}`);
  }
}

/**
 * The values of a JSON or JSON Lines file, with each top-level array as its elements, in the memory of one value.
 * An integer that a double cannot hold becomes the string of its digits. Throws a FileFault at the first fault, after
 * yielding all that comes before it.
 */
export async function* readJson({ name, chunks }: Input): AsyncGenerator<Located, void> {
  const splitter = new JsonSplitter(name);
  for await (const chunk of chunks) for (const piece of splitter.push(chunk)) yield parse(piece, name);
  for (const piece of splitter.end()) yield parse(piece, name);
}
