import { nodeHash, type TreeNode } from './tree';

/** The leaves from `start` up to `end`, which one node of the tree covers. */
export interface Span {
  start: number;
  end: number;
}

/** A tree, by its number of leaves and its root. */
export interface TreeHead {
  size: number;
  root: string;
}

const HASH = /^[0-9a-f]{64}$/;

/** Walks from the root towards a leaf until `isLast`. Gives the node reached and the siblings passed, lowest first. */
function descend(leaf: number, size: number, isLast: (span: Span) => boolean): { reached: Span; siblings: Span[] } {
  const siblings: Span[] = [];
  let reached = { start: 0, end: size };
  while (!isLast(reached)) {
    const { start, end } = reached;
    let width = 1;
    while (2 * width < end - start) width *= 2;
    const [left, right] = [
      { start, end: start + width },
      { start: start + width, end },
    ];
    siblings.unshift(leaf < left.end ? right : left);
    reached = leaf < left.end ? left : right;
  }
  return { reached, siblings };
}

/** The nodes whose hashes prove a leaf, in RFC 6962's order. Needs `index < size`. */
export const inclusionSpans = (index: number, size: number): Span[] =>
  descend(index, size, ({ start, end }) => end - start === 1).siblings;

/** The nodes whose hashes prove that one tree extends another, in RFC 6962's order. Needs `from <= to`. */
export function consistencySpans(from: number, to: number): Span[] {
  if (from === 0) return [];
  const { reached, siblings } = descend(from - 1, to, ({ end }) => end === from);
  return reached.start === 0 ? siblings : [reached, ...siblings];
}

/** The perfect subtrees that make up a node, largest first. */
export function subtreesOf({ start, end }: Span): Omit<TreeNode, 'hash'>[] {
  const subtrees = [];
  while (start < end) {
    let level = 0;
    while (2 ** (level + 1) <= end - start) level++;
    subtrees.push({ level, index: start / 2 ** level });
    start += 2 ** level;
  }
  return subtrees;
}

const isCount = (value: number) => Number.isSafeInteger(value) && value >= 0;
const fits = (proof: string[], spans: Span[]) =>
  proof.length === spans.length && proof.every((hash) => HASH.test(hash));

/** Whether `proof` shows that the leaf with this hash is at `index` of the tree. */
export function provesInclusion(hash: string, index: number, { size, root }: TreeHead, proof: string[]): boolean {
  if (!isCount(index) || !isCount(size) || index >= size || !HASH.test(hash)) return false;
  const spans = inclusionSpans(index, size);
  if (!fits(proof, spans)) return false;
  const climb = (below: string, { start }: Span, at: number) =>
    start > index ? nodeHash(below, proof[at]!) : nodeHash(proof[at]!, below);
  return spans.reduce(climb, hash) === root;
}

/** Whether `proof` shows that `newer` starts with the leaves of `older`. RFC 6962 has no proof from an empty tree. */
export function provesConsistency(older: TreeHead, newer: TreeHead, proof: string[]): boolean {
  if (!isCount(older.size) || !isCount(newer.size) || older.size === 0 || older.size > newer.size) return false;
  const spans = consistencySpans(older.size, newer.size);
  if (!fits(proof, spans) || (spans.length > 0 && !HASH.test(older.root))) return false;
  let [olderRoot, newerRoot] = [older.root, older.root];
  for (const [at, { start, end }] of spans.entries()) {
    const hash = proof[at]!;
    if (end === older.size) [olderRoot, newerRoot] = [hash, hash];
    else if (start >= older.size) newerRoot = nodeHash(newerRoot, hash);
    else [olderRoot, newerRoot] = [nodeHash(hash, olderRoot), nodeHash(hash, newerRoot)];
  }
  return olderRoot === older.root && newerRoot === newer.root;
}
