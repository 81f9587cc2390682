import { ReadbackError } from './errors';
import { LIMITS } from './limits';

/** Those in strings count too, escaped or not, since a span's attribute may spell JSON. */
const SPELLINGS = [0x5b, 0x7b, '\\u005', '\\u007'];

/** Throws for a body that would take too much memory to parse: an empty object is three bytes to send and sixty to hold. */
export function checkBrackets(body: {
  length: number;
  indexOf(spelling: string | number, from: number): number;
}): void {
  if (body.length <= LIMITS.requestBrackets) return;
  let count = 0;
  for (const spelling of SPELLINGS) {
    for (let at = -1; (at = body.indexOf(spelling, at + 1)) >= 0;)
      if (++count > LIMITS.requestBrackets)
        throw new ReadbackError('too_large', `a request may have at most ${LIMITS.requestBrackets} opening brackets`);
  }
}
