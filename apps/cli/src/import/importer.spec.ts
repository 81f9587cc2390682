import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { imported } from './testing/imported';

const folder = mkdtempSync(join(tmpdir(), 'readback-import-'));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
function saved(content) {
  const path = join(folder, String(files++));
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  return path;
}
const lines = (values) => values.map((value) => JSON.stringify(value)).join('\n');
const chat = (text, input = '{}') => [
  { role: 'user', content: text },
  { role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'save', arguments: input } }] },
  { role: 'tool', tool_call_id: 'a', content: 'saved' },
];
const [ONE, TWO] = [chat('One'), chat('Two')];

test('conversations give the same items however the file holds them', async () => {
  const expected = await imported([saved([ONE, TWO])]);
  expect(expected.items.filter(({ type }) => type === 'run_end')).toHaveLength(2);
  for (const paths of [
    [saved(lines([ONE, TWO]))],
    [saved(`\ufeff${lines([{ messages: ONE }, { traj: TWO }]).replace('\n', '\r\n\r\n')}`)],
    [saved([{ messages: ONE }, { messages: TWO }])],
    [saved(ONE), saved(lines(TWO))],
    [
      saved(
        lines(
          ONE.flatMap((message, at) => [
            { ...message, session_id: 1 },
            { ...TWO[at], session_id: 2 },
          ]),
        ),
      ),
    ],
  ]) {
    expect(await imported(paths)).toEqual(expected);
  }
});

test('a line that is no conversation is named, and the others go in', async () => {
  const path = saved(lines([{ messages: ONE }, { note: 1 }, { messages: TWO }]));
  const { items, unused } = await imported([path]);
  expect(items).toEqual((await imported([saved([ONE, TWO])])).items);
  expect(unused).toEqual([[`${path}:2`, 'not a conversation or an OTLP trace request']]);
});

test('a call that is nested too deep is named, and its run stays open', async () => {
  const { items, unused } = await imported([saved(chat('Go', JSON.parse('['.repeat(100) + ']'.repeat(100))))]);
  expect(items.map(({ type }) => type)).toEqual(['turn', 'turn', 'result']);
  expect(unused).toEqual([
    [expect.stringContaining('action a#1'), expect.stringContaining('nested more than 64 deep')],
    [expect.any(String), expect.stringContaining('is left open')],
  ]);
});

test('JUnit reports of one command are one call, known by their content', async () => {
  const reports = ['', '<failure/>'].map((body) =>
    saved(`\ufeff\n<testsuite><testcase>${body}</testcase></testsuite>`),
  );
  expect((await imported(reports, { run: 'pr-1' })).items).toMatchObject([
    { type: 'action', run: 'pr-1', name: 'junit' },
    { type: 'result', ok: false, output: { passed: 1, failed: 1 } },
  ]);
});

test.each([
  [[ONE, TWO], { run: 'r' }, 'a second conversation'],
  ['<testsuite/>', {}, 'needs --run'],
  [{ resourceSpans: [] }, { run: 'r' }, 'do not apply'],
  [{ users: [] }, {}, 'nothing in it is a conversation'],
  [ONE, { format: 'otlp' }, 'nothing in it is an OTLP trace request'],
])('%j with %j is refused', (content, options, cause) =>
  expect(imported([saved(content)], options)).rejects.toThrow(cause),
);
