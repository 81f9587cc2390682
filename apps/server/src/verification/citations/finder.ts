import { fold } from './fold';

/** How much of a folded text's end the next piece can still change, such as by an accent. */
const UNSETTLED = 64;
const SKIP_PREFIX = 16;

const isDigit = (character = '') => character >= '0' && character <= '9';

/** A folded text to look for, by Knuth, Morris and Pratt: `indexOf` can take time in the product of the lengths. */
export class Needle {
  readonly text: string;
  private readonly fallback: Int32Array;

  constructor(wanted: string) {
    this.text = fold(wanted).trim();
    this.fallback = new Int32Array(this.text.length + 1);
    for (let at = 1; at < this.text.length; at++)
      this.fallback[at + 1] = this.advance(this.fallback[at]!, this.text.charCodeAt(at));
  }

  /** Where each occurrence starts, those that overlap included. */
  *startsIn(text: string): Generator<number> {
    const prefix = this.text.slice(0, SKIP_PREFIX);
    for (let [at, matched] = [0, 0]; at < text.length; at++) {
      if (matched === 0 && (at = text.indexOf(prefix, at)) < 0) return;
      matched = this.advance(matched, text.charCodeAt(at));
      if (matched < this.text.length) continue;
      yield at + 1 - matched;
      matched = this.fallback[matched]!;
    }
  }

  private advance(matched: number, code: number): number {
    while (matched > 0 && this.text.charCodeAt(matched) !== code) matched = this.fallback[matched]!;
    return this.text.charCodeAt(matched) === code ? matched + 1 : 0;
  }
}

/** Looks for a needle in a text that arrives in pieces. It keeps a few times the needle's length, and no more. */
export class Finder {
  found = false;
  /** It occurs with an end inside a longer number, as `card_44` does in `card_442`. That is not finding it. */
  inNumber = false;
  private tail = '';
  private isWhole = true;
  private pending = '';

  constructor(private readonly needle: Needle) {}

  add(piece: string, isLast: boolean): void {
    const wanted = this.needle.text;
    this.pending += piece;
    if (this.found || (this.pending.length < wanted.length && !isLast)) return;
    const text = fold(this.tail + this.pending);
    for (const start of this.needle.startsIn(text)) {
      const end = start + wanted.length;
      // One at the start of a cut tail was judged before, and one near the end is judged next time.
      if ((start === 0 && !this.isWhole) || (end > text.length - UNSETTLED && !isLast)) continue;
      const cutsNumber = [start, end].some((edge) => isDigit(text[edge - 1]) && isDigit(text[edge]));
      if (!cutsNumber) return void (this.found = true);
      this.inNumber = true;
    }
    this.tail = text.slice(-(wanted.length + 2 * UNSETTLED));
    this.isWhole &&= this.tail.length === text.length;
    this.pending = '';
  }
}
