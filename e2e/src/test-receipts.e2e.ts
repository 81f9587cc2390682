import { execFileSync, spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { runCommand } from './testing/command';
import { eventually } from './testing/eventually';
import { bareEnv, BIN } from './testing/process';
import { startServer } from './testing/server';

const root = mkdtempSync(join(tmpdir(), 'readback-receipts-'));
let server;
beforeAll(async () => {
  server = await startServer();
  expect(await runCommand(server, 'apply', 'examples/tests-pass/controls.yaml')).toMatchObject({ code: 0 });
}, 120_000);
afterAll(async () => {
  await server?.stop();
  rmSync(root, { recursive: true });
}, 60_000);

const PASSING = '<testsuite><testcase name="adds"/></testsuite>';
const FAILING = '<testsuite><testcase name="adds"><failure/></testcase></testsuite>';

/** A folder in which `pytest`, which the shipped control accepts, is this script. */
function project(script = '') {
  const folder = mkdtempSync(join(root, 'project-'));
  writeFileSync(join(folder, 'pytest'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return folder;
}

function start(cwd, args, { input = '', env = {} } = {}) {
  const settings = { READBACK_URL: server.url, READBACK_KEY: server.key, PATH: `${cwd}:${process.env.PATH}`, ...env };
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...bareEnv(), ...settings } });
  child.stdin.end(input);
  const parts = Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]);
  return { child, ended: parts.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code })) };
}
const readback = (...args) => start(...args).ended;
const eventsOf = async (run, type) => (await server.admin.all('/v1/events', { run, type })).map(({ event }) => event);
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

async function verdictOn(run) {
  const event_ts = new Date().toISOString();
  const [{ id }] = await server.admin.publish({ summary: 'The tests pass.', control: 'tests-pass', run, event_ts });
  const { status, findings } = await server.admin.get(`/v1/claims/${id}`);
  return [status, ...findings.map(({ code }) => code)].join(' ');
}

test('input, output and exit code pass through, and are recorded with the state of the tree', async () => {
  const folder = project('cat; echo "key: $READBACK_KEY" > /dev/stderr; exit 3');
  const git = (...args) => execFileSync('git', args, { cwd: folder, stdio: 'pipe' }).toString().trim();
  git('init');
  git('add', '.');
  git('-c', 'user.name=t', '-c', 'user.email=t@example.org', '-c', 'commit.gpgsign=false', 'commit', '-m', 'start');
  const input = randomBytes(300_000);
  const { stdout, ...rest } = await readback(folder, ['run', '--run', 'through', '--', 'pytest', '--version', "it's"], {
    input,
  });
  expect([sha256(stdout), rest]).toEqual([sha256(input), { stderr: 'key: \n', code: 3 }]);
  const cites = [
    { artifact: sha256(input), label: 'stdout' },
    { artifact: sha256('key: \n'), label: 'stderr' },
  ];
  expect(await eventsOf('through', 'result')).toMatchObject([{ ok: false, output: { exit_code: 3 }, cites }]);

  writeFileSync(join(folder, 'new.py'), '');
  expect(await readback(folder, ['run', '--run', 'through', '--', 'no-such-program'])).toMatchObject({ code: 127 });
  const commit = git('rev-parse', 'HEAD');
  expect((await eventsOf('through', 'action')).map((action) => action.arguments)).toEqual([
    { command: `pytest --version 'it'\\''s'`, commit, dirty: false },
    { command: 'no-such-program', commit, dirty: true },
  ]);
});

test('"the tests pass" follows the last run of the tests, and no other command', async () => {
  const run = (script, program = 'pytest') => readback(project(script), ['run', '--run', 'last', '--', program]);
  await run('exit 1');
  await run('', 'true');
  expect(await verdictOn('last')).toBe('contradicted tool_error');
  await run('exit 0');
  expect(await verdictOn('last')).toBe('supported');
});

test.each([
  ['a fresh report passes', `echo '${PASSING}' > new.xml`, FAILING, 'supported'],
  ['a report is written again', `echo '${PASSING}' > old.xml`, PASSING, 'supported'],
  ['a test fails, though the command exits with 0', `echo '${FAILING}' > new.xml`, PASSING, 'contradicted tool_error'],
  ['the command fails after its tests', `echo '${PASSING}' > new.xml; exit 1`, PASSING, 'contradicted tool_error'],
  ['only an earlier report is there', '', PASSING, 'uncertain unclear_result'],
  ['an earlier report is moved into place', 'mv cached new.xml', PASSING, 'uncertain unclear_result'],
  [
    'one report is cut short',
    `echo '${PASSING}' > a.xml; echo '<testsuite>' > b.xml`,
    PASSING,
    'uncertain unclear_result',
  ],
])('with --junit, when %s', async (run, script, earlier, verdict) => {
  const folder = project(script);
  for (const file of ['old.xml', 'cached']) writeFileSync(join(folder, file), earlier);
  utimesSync(join(folder, 'cached'), 1e9, 1e9);
  await readback(folder, ['run', '--run', run, '--junit', '**/*.xml', '--', 'pytest']);
  expect(await verdictOn(run)).toBe(verdict);
});

test('a command is on record while it runs, and a signal reaches it', async () => {
  const { child, ended } = start(project('exec sleep 600'), ['run', '--run', 'signal', '--', 'pytest']);
  try {
    await eventually(
      () => eventsOf('signal', 'action'),
      ({ length }) => length > 0,
    );
    expect(await verdictOn('signal')).toBe('uncertain awaiting_result');
  } finally {
    child.kill('SIGTERM');
  }
  expect(await ended).toMatchObject({ code: 143 });
  expect(await eventsOf('signal', 'result')).toMatchObject([{ ok: false, output: { signal: 'SIGTERM' } }]);
});

test.each([
  ['the key is wrong', { READBACK_KEY: 'wrong' }, 'not recorded'],
  ['no server is known', { READBACK_URL: '', READBACK_DATA: root }, 'not recorded'],
  ['the output cannot be kept', { TMPDIR: join(root, 'missing') }, 'stdout was not stored'],
])('when %s, the command is unaffected', async (_name, env, cause) => {
  const { stdout, ...rest } = await readback(project('echo out; exit 7'), ['run', '--', 'pytest'], { env });
  expect([String(stdout), rest]).toEqual(['out\n', { code: 7, stderr: expect.stringContaining(cause) }]);
});

test('`artifact put` and `get` carry a file there and back, by hash or by name', async () => {
  const [folder, bytes] = [project(), randomBytes(1_000_000)];
  writeFileSync(join(folder, 'data.bin'), bytes);
  expect(String((await readback(folder, ['artifact', 'put', 'data.bin'])).stdout)).toBe(`${sha256(bytes)}\n`);
  await readback(folder, ['artifact', 'put', '-', '--name', 'data.bin'], { input: 'second' });
  expect(String((await readback(folder, ['artifact', 'get', 'data.bin'])).stdout)).toBe('second');
  await readback(folder, ['artifact', 'get', sha256(bytes), '-o', 'copy']);
  expect(sha256(readFileSync(join(folder, 'copy')))).toBe(sha256(bytes));
});

test('`import` moves a value past the event limit into an artifact, whole, and ends the run', async () => {
  const content = 'é'.repeat(600_000);
  const call = { id: 'a', type: 'function', function: { name: 'fetch', arguments: '{}' } };
  const input = JSON.stringify([
    { role: 'user', content: 'Fetch it.' },
    { role: 'assistant', tool_calls: [call] },
    { role: 'tool', tool_call_id: 'a', content },
  ]);
  expect(await readback(project(), ['import', '-', '--run', 'large'], { input })).toMatchObject({ code: 0 });
  expect(await eventsOf('large', 'result')).toMatchObject([
    { cites: [{ artifact: sha256(content), label: 'output' }] },
  ]);
  expect(sha256((await server.admin.request('GET', `/v1/artifacts/${sha256(content)}`)).text)).toBe(sha256(content));
  expect(await eventsOf('large', 'run_end')).toHaveLength(1);
});
