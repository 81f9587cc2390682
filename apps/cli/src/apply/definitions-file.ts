import { type Fault, LIMITS } from '@readback/contracts';
import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
} from 'yaml';
import type { Input } from '../input/open-input';
import { FileFault, readText } from '../input/text';
import { checkYaml, hasTooManyTokens, MAX_TOKENS } from './check-yaml';

export interface DefinitionsFile {
  content: unknown;
  /** The line of a path or, if the path leads nowhere, of the last step that exists. */
  lineOf(path: Fault['path']): number;
}

const PLAINER: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: 'a second YAML document: put every definition in one',
  RESOURCE_EXHAUSTION: `nested more than ${LIMITS.eventDepth} deep`,
};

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

/** Reads YAML, and so JSON too. Integers are bigints, so that none loses a digit. */
export async function readDefinitions(input: Input): Promise<DefinitionsFile> {
  const { name } = input;
  // YAML counts a lone CR as a line break, and the parser does not.
  const text = (await readText(input, LIMITS.requestBytes)).replace(/\r\n?/g, '\n');
  if (hasTooManyTokens(text)) throw new Error(`${name} has more than ${MAX_TOKENS} YAML tokens: split it`);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const document = parseDocument(text, { lineCounter, intAsBigInt: true, merge: true, prettyErrors: false });

  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    throw new FileFault(name, lineAt(error.pos[0]), PLAINER[error.code] ?? error.message);
  }
  checkYaml(document, (node, what) => new FileFault(name, lineAt(startOf(node) ?? 0), what));
  if (!isMap(document.contents))
    throw new FileFault(name, 1, 'expected "controls:", "metrics:", "segments:" or "templates:", each with a list');
  return { content: document.toJS({ maxAliasCount: -1 }), lineOf: (path) => lineAt(offsetOf(document, path)) };
}
