import { buffer } from 'node:stream/consumers';
import { type Fault, LIMITS } from '@readback/contracts';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { Input } from '../input/open-input';
import { decode, FileFault } from '../input/text';

export interface DefinitionsFile {
  content: unknown;
  /** The line of a path or, if the path leads nowhere, of the last step that exists. */
  lineOf(path: Fault['path']): number;
}

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

function offsetOf(document: Document, path: Fault['path']): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

/** YAML reads an unquoted `{entity}` as an object, and a control that expected that object would match no real call. */
function unquotedTemplate(document: Document): { offset: number; message: string } | undefined {
  let found;
  visit(document, {
    Map(_, { flow, items: [pair, second], range }) {
      if (!flow || !pair || second || pair.value !== null) return undefined;
      found = { offset: range![0], message: `a template needs quotes in YAML: "{${String(pair.key)}}"` };
      return visit.BREAK;
    },
  });
  return found;
}

/** Reads YAML, and so JSON too. Integers are bigints, so that none loses a digit. */
export async function readDefinitions({ name, size = 0, chunks }: Input): Promise<DefinitionsFile> {
  if (size > LIMITS.requestBytes) throw new Error(`${name} is past the limit of ${LIMITS.requestBytes} bytes`);
  // YAML counts a lone CR as a line break, and the parser does not.
  const text = decode(await buffer(chunks as AsyncIterable<Buffer>), name).replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const document = parseDocument(text, { lineCounter, intAsBigInt: true, merge: true, prettyErrors: false });

  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const what = error.code === 'MULTIPLE_DOCS' ? 'a second YAML document: put every definition in one' : error.message;
    throw new FileFault(name, lineAt(error.pos[0]), what);
  }
  const template = unquotedTemplate(document);
  if (template) throw new FileFault(name, lineAt(template.offset), template.message);
  if (!isMap(document.contents))
    throw new FileFault(name, 1, 'expected "controls:", "metrics:", "segments:" or "templates:", each with a list');
  return { content: document.toJS(), lineOf: (path) => lineAt(offsetOf(document, path)) };
}
