import { sha256, sha256OfHex } from './sha256';

/** RFC 6962's hash of a leaf, in hex like every hash here. */
export const leafHash = (leaf: string): string => sha256(`\0${leaf}`);

export const nodeHash = (left: string, right: string): string => sha256OfHex(`01${left}${right}`);

/** The root of the perfect subtree over the `2 ** level` leaves that start at `index * 2 ** level`. */
export interface TreeNode {
  level: number;
  index: number;
  hash: string;
}

/** The right edge of an RFC 6962 tree: enough to extend it and to compute its root. */
export class Frontier {
  /** `peaks` are the roots of the tree's perfect subtrees, largest first. */
  constructor(
    public size = 0,
    readonly peaks: string[] = [],
  ) {}

  /** Adds a leaf's hash, and reports each inner node that it completes. */
  append(hash: string, onNode?: (node: TreeNode) => void): void {
    for (let level = 1, index = this.size; index % 2 === 1; level++) {
      hash = nodeHash(this.peaks.pop()!, hash);
      index = (index - 1) / 2;
      onNode?.({ level, index, hash });
    }
    this.peaks.push(hash);
    this.size++;
  }

  root(): string {
    return this.size === 0 ? sha256('') : this.peaks.reduceRight((right, left) => nodeHash(left, right));
  }
}
