import { LIMITS } from '@readback/contracts';
import { type Document, isAlias, isCollection, isMap, isNode, isPair, isScalar, Lexer, type Node } from 'yaml';

/** The parser takes hundreds of bytes for each. A control has about 150. */
export const MAX_TOKENS = 500_000;

export function hasTooManyTokens(text: string): boolean {
  const tokens = new Lexer().lex(text);
  for (let count = 0; count <= MAX_TOKENS; count++) if (tokens.next().done) return false;
  return true;
}

/** What YAML reads as something else than its author meant, so that a control would match no real call or state. */
function misreading(node: Node): string | undefined {
  if (isMap(node) && node.flow && node.items.length === 1 && node.items[0]!.value === null)
    return `a template needs quotes in YAML: "{${String(node.items[0]!.key)}}"`;
  if (!isScalar(node)) return undefined;
  const { value, source = '' } = node;
  if (typeof value === 'number' && !Number.isFinite(value)) return `JSON has no number ${source}: put it in quotes`;
  if (typeof value === 'bigint' && /^(\+|-?0.)/.test(source))
    return `YAML reads ${source} as ${value}: write that, or "${source}"`;
  return undefined;
}

/** What a value takes in memory besides its text, so that many small ones count too. */
const NODE_BYTES = 16;

/**
 * Throws at a misreading, and at what would be too deep or too large with its aliases written out. The library's own
 * guard counts the uses of an anchor, and so refuses a hundred controls that share one.
 */
export function checkYaml(document: Document, fault: (node: Node, what: string) => Error): void {
  const anchored = new Map<string, number>();
  const sizeOf = (node: unknown, depth: number): number => {
    if (isPair(node)) return sizeOf(node.key, depth) + sizeOf(node.value, depth);
    if (!isNode(node)) return 0;
    if (isAlias(node)) {
      if (anchored.has(node.source)) return anchored.get(node.source)!;
      throw fault(node, `*${node.source} names no anchor that ends before it`);
    }
    const what = depth > LIMITS.eventDepth + 1 ? `nested more than ${LIMITS.eventDepth} deep` : misreading(node);
    if (what) throw fault(node, what);
    if (node.anchor) anchored.delete(node.anchor);
    let size = NODE_BYTES + (isScalar(node) ? String(node.value).length : 0);
    if (isCollection(node)) for (const item of node.items) size += sizeOf(item, depth + 1);
    if (size > LIMITS.requestBytes)
      throw fault(node, `with its aliases written out, this is past the limit of ${LIMITS.requestBytes / 2 ** 20} MiB`);
    if (node.anchor) anchored.set(node.anchor, size);
    return size;
  };
  sizeOf(document.contents, 1);
}
