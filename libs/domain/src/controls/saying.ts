import { LIMITS } from '@readback/contracts';
import { RE2JS, RE2Set } from 're2js';

/** A node of the library's syntax tree. */
interface Node {
  op: number;
  runes: number[];
  subs: Node[];
}

function parse(source: string): Node {
  const set = new RE2Set();
  set.add(source);
  return set.regexps[0] as Node;
}

// The library does not export its operators' numbers.
const [LITERAL, SEQUENCE, GROUP, REPETITION, CHOICE] = ['ab', 'a.', '(a)', 'a+', 'ab|cd'].map((one) => parse(one).op);

const TRIGRAM_BITS = 8_192;

/** Calls back with a hash of each three characters in a row. Case is lost, as is the Kelvin sign's and the long s's. */
function eachTrigram(text: string, take: (hash: number) => void): void {
  const folded = text.toLowerCase().toUpperCase();
  for (let at = 2; at < folded.length; at++)
    take((folded.charCodeAt(at - 2) * 961 + folded.charCodeAt(at - 1) * 31 + folded.charCodeAt(at)) % TRIGRAM_BITS);
}

/** A text as a set of bits, made once for all patterns. */
export function trigramsOf(text: string): Uint8Array {
  const bits = new Uint8Array(TRIGRAM_BITS / 8);
  eachTrigram(text, (hash) => (bits[hash >> 3]! |= 1 << (hash & 7)));
  return bits;
}

type Sieve = (trigrams: Uint8Array) => boolean;

function sieveOf({ op, runes, subs }: Node): Sieve | undefined {
  if (op === LITERAL) {
    const hashes: number[] = [];
    const ascii = runes.map((rune) => (rune < 128 ? String.fromCharCode(rune) : '\0')).join('');
    for (const word of ascii.split('\0')) eachTrigram(word, (hash) => hashes.push(hash));
    return (bits) => hashes.every((hash) => bits[hash >> 3]! & (1 << (hash & 7)));
  }
  if (![SEQUENCE, GROUP, REPETITION, CHOICE].includes(op)) return undefined;
  const sieves = subs.flatMap((sub) => sieveOf(sub) ?? []);
  if (op !== CHOICE) return (bits) => sieves.every((sieve) => sieve(bits));
  return sieves.length === subs.length ? (bits) => sieves.some((sieve) => sieve(bits)) : undefined;
}

export function compilePattern(source: string): RE2JS {
  const pattern = RE2JS.compile(source);
  if (pattern.programSize() <= LIMITS.patternSize) return pattern;
  throw new RangeError(`it compiles to more than ${LIMITS.patternSize} instructions: use smaller repeat counts`);
}

/** A `says` pattern. */
export interface Saying {
  pattern: RE2JS;
  /**
   * False of a text that lacks words without which the pattern cannot match. The library's own filter gives up on
   * `(?i)`, and one automaton for many patterns has a state for each set of them that a sentence has begun to match.
   */
  mayMatch: Sieve;
}

export const saying = (source: string): Saying => ({
  pattern: compilePattern(source),
  mayMatch: sieveOf(parse(source)) ?? (() => true),
});
