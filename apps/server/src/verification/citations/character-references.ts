const ACCENTS = new Map(
  Object.entries({
    grave: '\u0300',
    acute: '\u0301',
    circ: '\u0302',
    tilde: '\u0303',
    uml: '\u0308',
    ring: '\u030a',
    caron: '\u030c',
    cedil: '\u0327',
  }),
);

/** HTML's common names, each followed by its character. */
const PAIRS = `amp& lt< gt> quot" apos' lsquo‘ rsquo’ sbquo‚ ldquo“ rdquo” bdquo„ laquo« raquo» lsaquo‹ rsaquo› ndash– mdash—
  minus− hellip… bull• middot· sect§ para¶ dagger† copy© reg® trade™ euro€ pound£ yen¥ cent¢ deg° plusmn± times× divide÷
  microµ permil‰ le≤ ge≥ ne≠ larr← rarr→ uarr↑ darr↓ sup1¹ sup2² sup3³ frac14¼ frac12½ frac34¾ iexcl¡ iquest¿ ordfª ordmº
  szligß aeligæ AEligÆ oeligœ OEligŒ oslashø OslashØ nbsp\xa0 ensp\u2002 emsp\u2003 thinsp\u2009 shy\xad zwnj\u200c
  zwj\u200d lrm\u200e rlm\u200f`;
const NAMED = new Map(PAIRS.split(/[ \n]+/).map((pair) => [pair.slice(0, -1), pair.slice(-1)]));

/** What `&name;` stands for, if that is known. */
export function characterOf(name: string): string | undefined {
  if (name.startsWith('#')) {
    const code = Number(`0${name.slice(1)}`);
    // Browsers read 128 to 159 as Windows-1252.
    return code <= 0x10ffff && (code < 128 || code > 159) ? String.fromCodePoint(code) : undefined;
  }
  const accent = ACCENTS.get(name.slice(1));
  return NAMED.get(name) ?? (accent && name[0] + accent);
}
