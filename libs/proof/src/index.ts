export { sha256 } from '#sha256';
export { canonical } from './canonical';
export { entryText, leafText, type Origin } from './entry';
export { Frontier, leafHash, nodeHash, type TreeNode } from './tree';
