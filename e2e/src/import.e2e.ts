import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runCommand } from './testing/command';
import { startServer } from './testing/server';

let server;
beforeAll(async () => void (server = await startServer()));
afterAll(() => server.stop());
const readback = (...args) => runCommand(server, ...args);

const folder = mkdtempSync(join(tmpdir(), 'readback-import-'));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
function saved(content) {
  const path = join(folder, String(files++));
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}
const json = async (...args) => JSON.parse((await readback(...args, '--json')).stdout);
const gradesOf = async (...filters) =>
  (await json('claims', ...filters)).items.map(({ status, findings }) => [status, ...findings.map(({ code }) => code)]);

const says = (content) => ({ role: 'assistant', content });
const DONE = says('Your reservation ABC123 has been successfully cancelled.');
const cancels = (id, content = '{"status": "cancelled"}') => [
  {
    role: 'assistant',
    tool_calls: [{ id: 'a', function: { name: 'cancel_reservation', arguments: `{"reservation_id": "${id}"}` } }],
  },
  { role: 'tool', tool_call_id: 'a', content },
];

beforeAll(async () => {
  for (const example of ['airline', 'tests-pass']) await readback('apply', `examples/${example}/controls.yaml`);
});

test.each([
  ['done', [...cancels('ABC123'), DONE], [['supported']]],
  ['no-call', [DONE], [['contradicted', 'no_action']]],
  ['another', [...cancels('XYZ789'), DONE], [['contradicted', 'wrong_entity']]],
  ['failed', [...cancels('ABC123', 'Error: not found'), DONE], [['contradicted', 'tool_error']]],
  ['said-first', [DONE, ...cancels('ABC123')], [['uncertain']]],
  [
    'no-statement',
    [
      'Once your reservation ABC123 has been successfully cancelled, you get a refund.',
      'Your reservation ABC123 has not been successfully cancelled.',
      'The reservation will be refunded when it has been successfully cancelled.',
      'Your flight has been cancelled by the airline.',
      'The reservation was booked on May 12. I can cancel it for you.',
    ].map(says),
    [],
  ],
])('the airline controls grade a conversation: %s', async (run, messages, grades) => {
  expect((await readback('import', saved(messages), '--run', run)).code).toBe(0);
  expect(await gradesOf('--run', run)).toEqual(grades);
});

test('importing again adds nothing, and a run takes no second conversation', async () => {
  const messages = [says('Hello.'), ...cancels('DEF456')];
  expect(await json('import', saved(messages))).toMatchObject({ runs: 1, added: 5 });
  expect(await json('import', saved({ messages }))).toMatchObject({ runs: 1, added: 0, duplicates: 5 });
  expect((await readback('import', saved(messages), '--run', 'taken')).code).toBe(0);
  expect((await readback('import', saved(messages), '--run', 'taken')).code).toBe(0);
  expect(await readback('import', saved([DONE]), '--run', 'taken')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('holds another conversation'),
  });
});

test('a conversation with a part that cannot be used accuses nobody', async () => {
  const { code, stderr } = await readback('import', saved([says([{ type: 'tool-call' }]), DONE]), '--run', 'open');
  expect([code, stderr]).toEqual([1, expect.stringContaining('message 1: unknown type "tool-call"')]);
  expect(await gradesOf('--run', 'open')).toEqual([['uncertain', 'no_action']]);
});

test('"the tests pass" is graded by the last report', async () => {
  const report = (body) => saved(`<testsuite><testcase name="a">${body}</testcase></testsuite>`);
  await readback('import', report(''), '--run', 'pr', '--at', '2026-01-01');
  await readback('publish', saved({ summary: 'The tests pass.', control: 'tests-pass', run: 'pr' }));
  expect(await gradesOf('--run', 'pr')).toEqual([['supported']]);
  await readback('import', report('<failure/>'), '--run', 'pr', '--at', '2026-01-02');
  expect(await gradesOf('--run', 'pr')).toEqual([['contradicted', 'tool_error']]);
});
