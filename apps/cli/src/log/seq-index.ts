import { crc32 } from 'node:zlib';

const BUCKETS = 2 ** 20;
/** A link is the hash of a name, a seq, and the number of the link before it in its bucket. */
const LINK_WORDS = 3;
const FIRST_LINKS = 2 ** 16;

/** Seqs by name, in twelve bytes each whatever the name. A look-up may give a few seqs of other names too. */
export class SeqIndex {
  private readonly latest = new Uint32Array(BUCKETS);
  private links = new Uint32Array(FIRST_LINKS * LINK_WORDS);
  /** Link 0 ends every chain. */
  private count = 1;

  add(name: string, seq: number): void {
    const [hash, at] = [crc32(name), this.count * LINK_WORDS];
    if (at === this.links.length) {
      const grown = new Uint32Array(2 * at);
      grown.set(this.links);
      this.links = grown;
    }
    this.links[at] = hash;
    this.links[at + 1] = seq;
    this.links[at + 2] = this.latest[hash % BUCKETS]!;
    this.latest[hash % BUCKETS] = this.count++;
  }

  find(name: string): number[] {
    const [hash, { links }, seqs] = [crc32(name), this, new Array<number>()];
    for (let at = this.latest[hash % BUCKETS]! * LINK_WORDS; at > 0; at = links[at + 2]! * LINK_WORDS)
      if (links[at] === hash) seqs.push(links[at + 1]!);
    return seqs;
  }
}
