import { readDefinitions } from './definitions-file';

const read = (text) => readDefinitions({ name: 'c.yaml', chunks: [Buffer.from(text)] });

const CONTROLS = `# Cards
controls:
  - id: one
    action: &shared
      name: block
  - id: two
    action: *shared
    verification:
      after:
        - expect: { n: 12345678901234567891 }
`;

test.each([
  [['controls', 0, 'action', 'name'], 5],
  [['controls', 1, 'action', 'name'], 5],
  [['controls', 1, 'verification'], 8],
  [['controls', 1, 'verification', 'after', 0, 'capability'], 10],
  [[], 2],
])('%j is on line %i, with a BOM and other line ends too', async (path, line) => {
  expect((await read(CONTROLS)).lineOf(path)).toBe(line);
  expect((await read(CONTROLS.replaceAll('\n', '\r'))).lineOf(path)).toBe(line);
  expect((await read(`\ufeff${CONTROLS.replaceAll('\n', '\r\n')}`)).lineOf(path)).toBe(line);
});

test('a big integer keeps its digits', async () => {
  expect((await read(CONTROLS)).content.controls[1].verification.after[0].expect.n).toBe(12345678901234567891n);
});

test('JSON is read too', async () => {
  const file = await read(JSON.stringify({ controls: [{ id: 'a' }] }, null, '\t'));
  expect([file.content, file.lineOf(['controls', 0, 'id'])]).toEqual([{ controls: [{ id: 'a' }] }, 4]);
});

test.each([
  [
    'controls:\n  - action:\n      arguments: { card: {entity} }',
    'c.yaml:3: a template needs quotes in YAML: "{entity}"',
  ],
  ['controls: []\ncontrols: []', 'c.yaml:2: Map keys must be unique'],
  ['controls: []\n---\ncontrols: []', 'c.yaml:2: a second YAML document'],
  ['controls:\n  - expect: { zip: 01234 }', 'c.yaml:2: YAML reads 01234 as 1234'],
  ['controls:\n  - expect: { phone: +4930123 }', 'c.yaml:2: YAML reads +4930123 as 4930123'],
  ['controls:\n  - expect: { sha: 12e45678 }', 'c.yaml:2: JSON has no number 12e45678'],
  ['controls: &all [*all]', 'c.yaml:1: *all names no anchor'],
  ['', 'c.yaml:1: expected "controls:"'],
])('%j is refused', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
