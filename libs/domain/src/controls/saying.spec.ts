import fc from 'fast-check';
import { saying, trigramsOf } from './saying';

it('passes every text that the pattern matches', () => {
  const pieces = [
    'sks',
    'S',
    'é',
    '\\b',
    '(k|sss)',
    '(kss)?',
    '(skk)*',
    '(?:ksk)+',
    's{0,2}',
    '[^.]*',
    '|',
    '(?i)',
    '(s|)',
  ];
  const joined = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 5 }).map((all) => all.join(''));
  fc.assert(
    fc.property(
      joined(...pieces),
      joined('sk', 'ks', 's', 'k', 'S', 'K', '\u017f', '\u212a', 'é', 'É', ' '),
      (source, text) => {
        const { pattern, mayMatch } = saying(source);
        return !pattern.test(text) || mayMatch(trigramsOf(text));
      },
    ),
    { seed: 1, numRuns: 3_000 },
  );
});

it.each([
  ['Your CARD has been Blocked.', true],
  ['Your card is fine.', false],
  ['Your order has been blocked.', false],
])('spares the pattern a text that lacks its words: %s', (text, passes) => {
  expect(saying('(?i)(?P<what>card|account)[^.]* has been blocked').mayMatch(trigramsOf(text))).toBe(passes);
});
