import {
  consistencySpans,
  Frontier,
  inclusionSpans,
  leafHash,
  nodeHash,
  provesConsistency,
  provesInclusion,
  subtreesOf,
} from '.';
import { treeHash } from './testing/log';

const LEAVES = Array.from({ length: 20 }, (_, at) => `leaf ${at}`);
const hashOf = ({ start, end }) => treeHash(LEAVES.slice(start, end));
const head = (size) => ({ size, root: hashOf({ start: 0, end: size }) });
const pairs = LEAVES.flatMap((_, last) => LEAVES.slice(0, last + 1).map((_, index) => [index, last + 1]));
const spoilt = (proof) => [
  [...proof, leafHash('more')],
  ...proof.flatMap((_, at) => [proof.toSpliced(at, 1), proof.with(at, leafHash('other'))]),
];

test('a frontier has the root that the definition gives', () => {
  const tree = new Frontier();
  for (const leaf of LEAVES) {
    tree.append(leafHash(leaf));
    expect(tree.root()).toBe(head(tree.size).root);
  }
});

test('each leaf of each tree is proven by its own proof and by no altered one', () => {
  for (const [index, size] of pairs) {
    const [proof, tree, hash] = [inclusionSpans(index, size).map(hashOf), head(size), leafHash(LEAVES[index])];
    expect(provesInclusion(hash, index, tree, proof)).toBe(true);
    expect(provesInclusion(hash, index + 1, tree, proof)).toBe(false);
    expect(provesInclusion(leafHash('other'), index, tree, proof)).toBe(false);
    expect(spoilt(proof).filter((bad) => provesInclusion(hash, index, tree, bad))).toEqual([]);
  }
});

test('each tree is proven to extend each smaller one, and no other history', () => {
  for (const [last, size] of pairs) {
    const [proof, older, newer] = [consistencySpans(last + 1, size).map(hashOf), head(last + 1), head(size)];
    expect(provesConsistency(older, newer, proof)).toBe(true);
    expect(provesConsistency({ ...older, root: leafHash('other') }, newer, proof)).toBe(false);
    expect(spoilt(proof).filter((bad) => provesConsistency(older, newer, bad))).toEqual([]);
  }
});

test('the perfect subtrees of a node give its hash', () => {
  for (const span of pairs.flatMap(([index, size]) => inclusionSpans(index, size))) {
    const hashes = subtreesOf(span).map(({ level, index }) =>
      hashOf({ start: index << level, end: (index + 1) << level }),
    );
    expect(hashes.reduceRight((right, left) => nodeHash(left, right))).toBe(hashOf(span));
  }
});

test('sizes past 32 bits keep their shape', () => {
  const spans = inclusionSpans(2 ** 40, 2 ** 40 + 2);
  expect(spans.map(subtreesOf)).toEqual([[{ level: 0, index: 2 ** 40 + 1 }], [{ level: 40, index: 0 }]]);
});
