import fc from 'fast-check';
import { readJson } from './read-json';

async function read(content, chunkBytes = 1_000, into = []) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunkBytes) chunks.push(bytes.subarray(at, at + chunkBytes));
  for await (const located of readJson({ name: 'f.json', chunks })) into.push(located);
  return into;
}

test('any documents, cut anywhere, give what JSON.parse gives', async () => {
  const documents = fc.array(
    fc.jsonValue({ stringUnit: 'binary' }).filter((value) => !/\d{16}/.test(JSON.stringify(value))),
  );
  await fc.assert(
    fc.asyncProperty(documents, fc.integer({ min: 1, max: 9 }), fc.constantFrom(0, 2), async (values, size, indent) => {
      const texts = values.map((value) => JSON.stringify(value, null, indent));
      const located = await read(texts.join('\r\n'), size);
      expect(located.map(({ value }) => value)).toEqual(texts.flatMap((text) => JSON.parse(text)));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('each value knows its place, whatever BOMs, line ends and blank lines surround it', async () => {
  expect(await read('\ufeff{"a":"]\\"\\\\"}\r\n\r\n[1,\r\n [2]]\n\ufeff"x"', 1)).toEqual([
    { value: { a: ']"\\' }, line: 1, document: 0, offset: 16 },
    { value: 1, line: 3, document: 1, index: 0, offset: 22 },
    { value: [2], line: 4, document: 1, index: 1, offset: 29 },
    { value: 'x', line: 5, document: 2, offset: 37 },
  ]);
});

test('a big integer keeps its digits', async () => {
  const located = await read('[{"id":12345678901234567891},12345678901234567893]');
  expect(located.map(({ value }) => value)).toEqual([{ id: '12345678901234567891' }, '12345678901234567893']);
});

test.each([
  ['{}\n{\n"a": 1,\n"b": oops,\n"c": 2\n}', /^f.json:4: not valid JSON: .*starts on line 2/],
  ['{}\n{"a": 1\n{"b": 2}\n{"c": 3}', /^f.json:3: not valid JSON: .*starts on line 2/],
  ['{}\n{"a": "cut\n{"b": 2}', /^f.json:2: not valid JSON/],
  ['{}\n{"a": ', /^f.json:2: not valid JSON/],
  ['{}\n}', /^f.json:2: not valid JSON/],
  ['{},\n{}', /^f.json:1: not valid JSON: expected a value, not ","/],
  ['[{},\n]', /^f.json:2: not valid JSON: expected a value, not "]"/],
  ['[{}\n{}]', /^f.json:2: not valid JSON: expected "," or "]"/],
  ['\n[{},', /^f.json:2: the array that starts here is never closed/],
  [Buffer.from('{}\n{\n"a": "caf\xe9"}', 'latin1'), /^f.json:3: not valid UTF-8/],
])('a fault in %j is named by its line, after what came before it', async (content, message) => {
  const before = [];
  await expect(read(content, 3, before)).rejects.toThrow(message);
  expect(before.map(({ value }) => value)).toEqual([{}]);
});

test('UTF-16 is refused as such', async () => {
  await expect(read(Buffer.from('\ufeff{"a":1}', 'utf16le'))).rejects.toThrow('f.json:1: not valid UTF-8');
});
