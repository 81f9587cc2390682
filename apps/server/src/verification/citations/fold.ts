const IGNORABLE = /\p{Default_Ignorable_Code_Point}/gu;
/** Normalising takes time in the square of a run of marks, and no language has a run this long. */
const EXCESS_MARKS = /([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+/gu;
/** NFKC alone would turn 10² into 102, and 1½ into 11⁄2. */
const RAISED_AFTER_DIGIT = /(?<=[\p{Nd}²³¹⁰⁴-⁹₀-₉¼-¾⅐-⅞])[²³¹⁰⁴-⁹₀-₉¼-¾⅐-⅞]/gu;
const SPACE = /[\s\x85]{2,}|[^\S ]|\x85/g;
/** JSON is laid out in many ways. */
const SPACE_IN_JSON = / (?:(?=[":{}[\]])|(?<=[":{}[\]] ))/g;

const foldUnicode = (text: string) =>
  text
    .replace(IGNORABLE, '')
    .replace(EXCESS_MARKS, '$1')
    .replace(RAISED_AFTER_DIGIT, (raised) => (/[¼-¾⅐-⅞]/.test(raised) ? ' ' : '^') + raised)
    .normalize('NFKC')
    .replace(/[‘’‚‛ʼ]/g, "'")
    .replace(/[“”„‟]/g, '"')
    .replace(/[‐‒–—―−]/g, '-');

/**
 * One spelling for texts that read the same. Letter case is kept.
 * A text may be folded as it arrives: `fold(fold(a) + b)` is `fold(a + b)`.
 */
export const fold = (text: string): string =>
  (/[^\0-\x7f]/.test(text) ? foldUnicode(text) : text).replace(SPACE, ' ').replace(SPACE_IN_JSON, '');
