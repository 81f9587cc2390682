import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { XMLParser } from 'fast-xml-parser';
import getPort from 'get-port';
import { lossyProxy } from './testing/lossy-proxy';
import { startServer } from './testing/server';

const folder = mkdtempSync(join(tmpdir(), 'readback-cli-'));
let server;

const start = (args, env = {}) =>
  spawn(process.execPath, [resolve('dist/readback.js'), ...args.split(' ')], {
    cwd: folder,
    env: { READBACK_DATA: server.data, ...env },
  });

async function readback(args, { input, env } = {}) {
  const child = start(args, env);
  child.stdin.end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

const json = async (args, options) => JSON.parse((await readback(`${args} --json`, options)).stdout);
const linesOf = (items) => items.map((item) => `${JSON.stringify(item)}\n`).join('');
const publish = (items, options) => json('publish -', { input: linesOf(items), ...options });

const refundCall = (run, ok) => [
  { type: 'action', run, call_id: 'c1', name: 'refund_order', arguments: { order_id: 'o1' } },
  { type: 'result', run, call_id: 'c1', ok, output: { refunded: ok } },
];
const refundClaim = (run, summary) => ({ run, summary, control: 'refund', entity: 'o1' });
const HOSTILE = 'Refunded \x1b[2J\u202e</failure>\0';
let supported, contradicted;

beforeAll(async () => {
  server = await startServer();
  writeFileSync(join(folder, 'controls.yaml'), readFileSync('examples/sdk/controls.yaml'));
  await readback('apply controls.yaml');
  const { accepted } = await publish([
    refundClaim('good', 'The parcel was refunded.'),
    refundClaim('bad', HOSTILE),
    { run: 'open', summary: 'Nothing checks this.' },
    ...refundCall('good', true),
    ...refundCall('bad', false),
  ]);
  [supported, contradicted] = accepted;
  await publish([{ run: 'bad', summary: 'It was not refunded.', supersedes: contradicted.id }]);
});

afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

describe('apply', () => {
  test('the same file again changes nothing', async () => {
    expect((await readback('apply controls.yaml')).stdout).toMatch(/control +refund +1 +unchanged/);
  });

  test('a bad control is refused with its line and path', async () => {
    const input = 'controls:\n  - id: typo\n    action:\n      name: x\n      argumnets: { a: 1 }\n';
    expect(await readback('apply -', { input })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('stdin:5: controls[0].action.argumnets: unknown field'),
    });
  });
});

describe('publish', () => {
  test('a rejected item is named by its line, the others go in, and publishing again adds nothing', async () => {
    const input = '\ufeff{"summary":"a","run":12345678901234567891}\r\n\r\n{"sumary":"b"}\r\n';
    const first = await readback('publish -', { input });
    expect(first).toMatchObject({ status: 1, stderr: expect.stringMatching(/^stdin:3: .*sumary: unknown field/) });
    expect(first.stdout).toContain('1 item added, 0 duplicates, 1 rejected');
    expect((await readback('publish -', { input })).stdout).toContain('0 items added, 1 duplicate, 1 rejected');
    expect((await json('claims --run 12345678901234567891')).items).toHaveLength(1);
  });

  test("an item's agent comes before its batch's, and that before --agent", async () => {
    const claim = (summary, agent) => ({ run: 'agents', summary, agent });
    const input = linesOf([{ agent: 'batch', items: [claim('a', 'own'), claim('b')] }, [claim('c')]]);
    await readback('publish - --agent option', { input });
    const { items } = await json('claims --run agents --order oldest');
    expect(items.map(({ agent }) => agent)).toEqual(['own', 'batch', 'option']);
  });

  test('a broken line stops the command, after all that came before it is published', async () => {
    const { status, stderr } = await readback('publish -', { input: '{"summary":"a","run":"cut"}\n{"summary":' });
    expect(status).toBe(2);
    expect(stderr).toMatch(/Stopped after 1 item added.*\nerror: stdin:2: not valid JSON/);
    expect((await json('claims --run cut')).items).toHaveLength(1);
  });

  test('a file past the limit of a request goes in whole and in order, though an answer is lost', async () => {
    const turns = Array.from({ length: 10_500 }, (_, turn) => turn);
    const proxy = await lossyProxy(server.url, 1);
    const items = turns.map((turn) => ({ type: 'turn', run: 'long', turn, role: 'user', text: 'Hello' }));
    await publish(items, { env: { READBACK_URL: proxy.url, READBACK_KEY: server.key } }).finally(proxy.close);
    expect((await json('trail --run long --all')).items.map(({ event }) => event.turn)).toEqual(turns);

    const unread = start('trail --run long --all');
    unread.stdout.once('data', () => unread.stdout.destroy());
    expect(await Promise.all([text(unread.stderr), once(unread, 'close')])).toEqual(['', [0, null]]);
  });
});

describe('claims and trail', () => {
  test('filters, search and as-of reach the server', async () => {
    const ids = async (args) => (await json(`claims ${args}`)).items.map(({ id }) => id);
    expect(await ids('--finding tool_error --superseded')).toEqual([contradicted.id]);
    expect(await ids('-q parcel')).toEqual([supported.id]);
    expect(await ids(`--control refund --status uncertain --as-of-seq ${supported.seq}`)).toEqual([supported.id]);
  });

  test('a list carries on from its cursor', async () => {
    const first = await json('trail --run good -n 2');
    const rest = await json(`trail --run good --cursor ${first.next}`);
    expect([first, rest].map(({ items }) => items.map(({ event }) => event.type))).toEqual([
      ['claim', 'action'],
      ['result'],
    ]);
  });

  test('one claim shows its findings, and its history each grade', async () => {
    expect((await readback(`claims ${contradicted.id} --wait 5s`)).stdout).toMatch(
      /^Status +contradicted.*^Finding +tool_error: /ms,
    );
    expect((await readback(`claims ${supported.id} --history`)).stdout).toMatch(
      /uncertain +claimed.*supported +confirmed/s,
    );
  });

  test.each([
    'claims --status contradicted',
    'claims --status contradicted --json',
    'trail --run bad',
    'report --run bad',
  ])("%s spells out controls in users' text", async (args) => {
    expect((await readback(args)).stdout).toContain('Refunded \\u001b[2J\\u202e</failure>\\u0000');
  });
});

describe('report', () => {
  test.each([
    ['--run good --strict', 0],
    ['--run open', 0],
    ['--run open --strict', 1],
    ['--run mistyped --strict', 1],
    ['--run bad', 1],
  ])('%s exits %i', async (args, status) => {
    expect(await readback(`report ${args}`)).toMatchObject({ status, stderr: '' });
  });

  test('a superseded claim still counts, in the table and in JUnit', async () => {
    expect(await json('report --control refund --junit out/report.xml')).toMatchObject({
      passed: false,
      contradicted: [{ id: contradicted.id }],
      rows: [
        { control: 'refund', status: 'contradicted', findings: ['tool_error'], claims: 1 },
        { control: 'refund', status: 'supported', findings: [], claims: 1 },
      ],
    });
    const xml = readFileSync(join(folder, 'out/report.xml'), 'utf8');
    expect(new XMLParser({ ignoreAttributes: false }).parse(xml, true).testsuites).toMatchObject({
      '@_tests': '2',
      '@_failures': '1',
    });
    expect((await readback('report --control refund --junit')).stdout).toBe(xml);
  });
});

describe('keys and workspaces', () => {
  test('a key works until it is revoked', async () => {
    const env = { READBACK_KEY: (await readback('keys create auditor --role reader')).stdout.trim() };
    expect((await readback('claims', { env })).status).toBe(0);
    const { id } = (await json('keys list')).items.find(({ name }) => name === 'auditor');
    await readback(`keys revoke ${id}`);
    const refused = await readback('claims', { env });
    expect(refused.status).toBe(2);
    expect(refused.stderr).not.toContain(env.READBACK_KEY);
  });

  test("a new workspace has none of another's claims", async () => {
    const env = { READBACK_KEY: (await json('workspaces create other')).key };
    expect((await json('claims', { env })).items).toEqual([]);
  });
});

describe('failures exit 2 and name the cause', () => {
  test.each([
    ['claims --stauts x', "unknown option '--stauts'"],
    ['claims --wait 1s', "--wait cannot be used without a claim's id"],
    ['claims abc --run r', "--run cannot be used with a claim's id"],
    ['claims --status wrong', 'status: '],
    ['report --junit --json', '--junit needs a file'],
    ['publish nowhere.json', 'cannot read nowhere.json: no such file'],
  ])('%s', async (args, cause) => {
    expect(await readback(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  });

  test('a server that is not there', async () => {
    const env = { READBACK_URL: `http://127.0.0.1:${await getPort({ host: '127.0.0.1' })}`, READBACK_KEY: 'k' };
    expect(await readback('report', { env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('ECONNREFUSED'),
    });
  });
});
