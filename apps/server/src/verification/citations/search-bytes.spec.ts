import fc from 'fast-check';
import { Needle } from './finder';
import { fold } from './fold';
import { searchBytes } from './search-bytes';
import { ENCODED } from './spellings';

const SEEDED = { seed: 7410, numRuns: 300 };

function cut(whole, sizes) {
  const pieces = [];
  for (let at = 0; at < whole.length; at += pieces.at(-1).length)
    pieces.push(whole.slice(at, at + sizes[pieces.length % sizes.length]));
  return pieces;
}
const search = (source, quote, sizes = [Infinity]) =>
  searchBytes(() => cut(Buffer.from(source), sizes), new Needle(quote));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const doubt = (cause) => ({ doubt: expect.stringContaining(cause) });

test.each([
  ['white space', 'Refunds\r\n\ttake\u00a0 five days', ' Refunds take five\ndays ', 'found'],
  ['composed accents', 'cafe\u0301 ouvert', 'caf\u00e9 ouvert', 'found'],
  ['ligatures and soft hyphens', 'of\ufb01cial re\u00adfund', 'official refund', 'found'],
  ['typographic marks', 'It’s “final” – 5–7 days', 'It\'s "final" - 5-7 days', 'found'],
  ['a BOM', '\ufeffhello', 'hello', 'found'],
  ['UTF-16LE', utf16('Größe 😀 ok'), 'Größe 😀', 'found'],
  ['UTF-16BE', utf16('Größe 😀 ok').swap16(), 'Größe 😀', 'found'],
  ['JSON escapes', String.raw`{"t":"a \"b\"\nc \u00e9 \ud83d\ude00 x\/y"}`, 'a "b" c é 😀 x/y', 'found'],
  ['JSON in JSON', JSON.stringify(JSON.stringify({ t: 'one\ntwo' })), 'one two', 'found'],
  ['another layout of JSON', '{\n  "a": 1,\n  "b": [ "x" ]\n}', '{"a":1,"b":["x"]}', 'found'],
  ['a backslash as written', String.raw`in C:\new\table`, String.raw`C:\new\table`, 'found'],
  ['a rare reference', '&alpha; rays &#150; 5', 'α rays – 5', 'found'],
  ['character references', 'R&amp;D caf&eacute;&nbsp;&#8364;5 &#x26;', 'R&D café €5 &', 'found'],
  ['an attribute', '<failure message="1 &lt; 2"/>', '1 < 2', 'found'],
  ['tags', '<p>Re<b>funds</b> <a title="a>b">take</a><!-- -->,</p><p>often</p>', 'Refunds take, often', 'found'],
  ['spans as cells', '<span>Price</span><span>low</span>', 'Price low', 'found'],
  ['HTML in JSON', String.raw`"\u003cb\u003eBig\u003c/b\u003e \u0026amp; small"`, 'Big & small', 'found'],
  ['colours', '\x1b[1;32m12 passed\x1b[0m, 0 failed', '12 passed, 0 failed', 'found'],
  ['a stray byte elsewhere', Buffer.from('\xff all good', 'latin1'), 'all good', 'found'],
  ['a whole number after a longer one', 'card_442 card_44', 'card_44', 'found'],
  ['other words', 'Refunds take five days', 'Refunds take four days', 'absent'],
  ['another case', 'Polish', 'polish', 'absent'],
  ['words run together', 'now here', 'nowhere', 'absent'],
  ['a missing accent', 'cafe\u0301', 'cafe', 'absent'],
  ['a power', '10² m', '102 m', 'absent'],
  ['cells run together', '<td>1</td><td>5</td>', '15', 'absent'],
  ['a word left out', 'is <b>not</b> allowed', 'is allowed', 'absent'],
  ['nothing', '', 'x', 'absent'],
  ['a longer id', 'card_442', 'card_44', doubt('longer number')],
  ['a longer amount', 'within 130 days', '30 days', doubt('longer number')],
  ['Latin-1', Buffer.from('café', 'latin1'), 'café', doubt('UTF-8')],
  ['an unknown reference', '&ownalpha; rays', 'α rays', doubt('cannot be read')],
  ['a binary file', 'PK\x03\x04\0\0 word', 'word', doubt('no text')],
  ['UTF-16 without a BOM', Buffer.from('word', 'utf16le'), 'word', doubt('no text')],
  ['a PDF', '%PDF-1.4 [(w)20(ord)] TJ', 'word', doubt('no text')],
])('%s', async (_name, source, quote, expected) => {
  for (const size of [Infinity, 1, 3]) expect(await search(source, quote, [size])).toEqual(expected);
});

test.each(['the quote', '\0'])('a stream that fails after %j gives no verdict', async (text) => {
  function* failing() {
    yield Buffer.from(text.padEnd(1000));
    throw new Error('damaged');
  }
  await expect(searchBytes(failing, new Needle('the quote'))).rejects.toThrow('damaged');
});

test('a long quote that nearly matches everywhere is searched for in linear time', async () => {
  const half = 'a'.repeat(200_000);
  expect(await search('a'.repeat(3_000_000), `${half}b${half}`)).toBe('absent');
});

const textOf = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: 'max' }).map((chosen) => chosen.join(''));
const LETTERS = [...'aae1 \n\t"“:{é\u0301\u0323ﬁ²½\u200b😀𝐚\u1100\u1161\u11a8', ' '.repeat(150)];
const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });

test('a text folds the same piece by piece', () =>
  fc.assert(
    fc.property(textOf(LETTERS, 6), textOf(LETTERS, 6), (a, b) => fold(fold(a) + b) === fold(a + b)),
    { ...SEEDED, numRuns: 20_000 },
  ));

test('wherever the chunks are cut, the answer is that of a plain search of the whole text', () =>
  fc.assert(
    fc.asyncProperty(
      textOf(LETTERS, 300),
      fc.nat(),
      fc.nat(12),
      textOf(LETTERS, 1),
      sizes,
      async (source, from, length, extra, by) => {
        const [letters, whole] = [[...source], fold(source)];
        const quote =
          letters
            .slice(from % (letters.length + 1))
            .slice(0, length)
            .join('') + extra;
        const wanted = fold(quote).trim();
        fc.pre(wanted !== '');
        const starts = [...Array(whole.length).keys()].filter((at) => whole.startsWith(wanted, at));
        const splitsNumber = (at) => at > 0 && /^\d\d/.test(whole.slice(at - 1));
        const isClean = starts.some((at) => !splitsNumber(at) && !splitsNumber(at + wanted.length));
        expect(await search(source, quote, by)).toEqual(
          isClean ? 'found' : starts.length > 0 ? doubt('number') : 'absent',
        );
      },
    ),
    SEEDED,
  ));

test('a passage that was copied out is never absent', () => {
  const passage = textOf([...'a1 \n":,{[<>&;\\é²“…😀'], 8);
  return fc.assert(
    fc.asyncProperty(passage, passage, passage, async (before, quote, after) => {
      fc.pre(quote.trim() !== '');
      expect(await search(before + quote + after, quote)).not.toBe('absent');
    }),
    SEEDED,
  );
});

test('escapes and markup are undone the same wherever the pieces are cut', () => {
  const parts = [...'\\\\nu<>/"& ;b', 'u00e9', '<b>', '<p a="', '</p>', '<!--', '&amp;', '&#', '65', '\x1b[', '1m'];
  fc.assert(
    fc.property(textOf(parts, 40), fc.integer({ min: 1, max: 7 }), (text, size) => {
      for (const { open } of ENCODED) {
        const decode = open();
        const pieces = cut(text, [size]).map((piece) => decode(piece, false));
        expect(pieces.join('') + decode('', true)).toBe(open()(text, true));
      }
    }),
    SEEDED,
  );
});
