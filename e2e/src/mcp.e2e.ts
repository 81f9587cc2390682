import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { eventually } from './testing/eventually';
import { bareEnv, BIN } from './testing/process';
import { startServer } from './testing/server';

let server;
let count = 0;
const clients = [];
beforeAll(async () => (server = await startServer({ env: { READBACK_MCP_ORIGINS: 'https://app.example/' } })));
afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await server.stop();
});

const workspace = () => server.admin.workspace(`mcp-${count++}`);
const envOf = ({ url, key }) => ({ ...bareEnv(), READBACK_URL: url, READBACK_KEY: key });

const TRANSPORTS = {
  http: ({ url, key }) =>
    new StreamableHTTPClientTransport(new URL('/mcp', url), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
    }),
  stdio: (api) => new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], env: envOf(api) }),
};

async function connect(api, transport = 'http') {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(TRANSPORTS[transport](api));
  clients.push(client);
  return {
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, input) {
      const { content, structuredContent, isError } = await client.callTool({ name, arguments: input });
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return { ...structuredContent, isError };
    },
  };
}

test.each(Object.keys(TRANSPORTS))('the official client records, corrects and finds over %s', async (transport) => {
  const admin = await workspace();
  const model = await connect(await admin.as('agent', 'sre'), transport);
  expect(await model.names()).toEqual(
    expect.arrayContaining(['evidence_ingest', 'evidence_search', 'claim_get', 'ask']),
  );
  expect((await model.names()).join('')).toMatch(/^\w+$/);

  const about = { scope_key: 'service:checkout', source_type: 'incident' };
  const first = await model.call('evidence_ingest', { items: [{ ...about, summary: 'The pool is too small.' }, {}] });
  expect(first).toMatchObject({ isError: true, rejected: [{ index: 1, message: 'summary: required for a claim' }] });
  const correction = { ...about, summary: 'A larger pool did not help.', supersedes: first.accepted[0].id };
  const { accepted, isError } = await model.call('evidence.ingest', correction);
  expect(isError).toBe(false);

  const { items } = await model.call('evidence_search', { scope_key: 'service:checkout', q: null });
  expect(items).toMatchObject([
    { ...correction, status: 'unchecked', level: 'claimed', publisher: 'sre', authority: 'reported', stale: false },
  ]);
  expect((await admin.get(items[0].href)).id).toBe(accepted[0].id);
  expect(await model.call('claim_get', { id: correction.supersedes })).toMatchObject({
    superseded_by: [accepted[0].id],
  });
  expect(await model.call('claim_get', { id: 'x' })).toMatchObject({ isError: true, code: 'not_found' });
  expect((await model.call('evidence_search', { scope: 'x' })).message).toBe('scope: unknown field');
  await expect(model.call('no_such_tool', {})).rejects.toMatchObject({ code: -32602 });
});

test("the key's role applies", async () => {
  const admin = await workspace();
  await admin.apply({ id: 'block', action: { name: 'block_card' } });
  const [model, reader] = [await connect(await admin.as('agent')), await connect(await admin.as('reader'))];
  expect(await reader.names()).toEqual(expect.not.arrayContaining(['evidence_ingest']));
  expect(await reader.call('evidence_ingest', { summary: 'x' })).toMatchObject({ isError: true, code: 'forbidden' });

  const call = [
    { type: 'action', run: 'r', call_id: 'c', name: 'block_card' },
    { type: 'result', run: 'r', call_id: 'c', ok: true },
  ];
  const items = [{ summary: 'Blocked.', run: 'r', control: 'block' }, ...call, { type: 'run_end', run: 'r' }];
  const { accepted, rejected } = await model.call('evidence_ingest', { items });
  expect(rejected).toMatchObject([{ index: 3, code: 'forbidden' }]);
  expect((await model.call('claim_get', { id: accepted[0].id })).status).toBe('uncertain');

  await admin.publish(call[0]);
  const settled = model.call('claim_get', { id: accepted[0].id, wait: '50s' });
  await admin.publish(call[1]);
  expect(await settled).toMatchObject({ status: 'supported', level: 'confirmed' });
});

test('ask waits for a reviewer, asks only once, and holds up no other call', async () => {
  const admin = await workspace();
  const model = await connect(await admin.as('agent'), 'stdio');
  const question = { question: 'Roll back?', evidence: [{ url: 'https://ci.example/9' }], choices: ['yes', 'no'] };
  expect(await model.call('ask', { question: 'Roll back?' })).toMatchObject({ isError: true, code: 'invalid_event' });
  const { id, status } = await model.call('ask', { ...question, wait: '1ms' });
  expect(status).toBe('open');

  const answered = model.call('ask', { ...question, wait: '50s' });
  expect((await model.call('evidence_search', {})).items).toEqual([]);
  await admin.publish({ type: 'answer', question: id, choice: 'yes' });
  expect(await answered).toMatchObject({ id, status: 'answered', answer: { choice: 'yes' } });
});

const ingesting = (id, item) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"evidence_ingest","arguments":{"items":[${item}]}}}`;
const ODD_ITEM = String.raw`{"summary":"é${'\u2028'}\u0000\ud83d","entity":12345678901234567890,"params":{"__proto__":1}}`;
const INVALID_UTF8 = Buffer.from(ingesting(2, '{"summary":"\xff"}'), 'latin1');
const post = (api, body, headers = {}) =>
  api.request('POST', '/mcp', body, { accept: 'application/json, text/event-stream', ...headers });

test('long integers and odd text get the id that they get over plain HTTP, and invalid UTF-8 is refused', async () => {
  const agent = await (await workspace()).as('agent');
  const [{ id }] = (await agent.ok('POST', '/v1/evidence', ODD_ITEM)).accepted;
  const same = { id: 1, result: { structuredContent: { accepted: [{ id, duplicate: true }] } } };
  expect((await post(agent, ingesting(1, ODD_ITEM))).body).toMatchObject(same);
  expect(await post(agent, INVALID_UTF8)).toMatchObject({ status: 400, body: { error: { code: -32700 } } });

  const child = spawn(process.execPath, [BIN, 'mcp'], { env: envOf(agent) });
  child.stdin.write(INVALID_UTF8);
  child.stdin.end(`\r\n\r\n{"id":3}\n${ingesting(1, ODD_ITEM)}`);
  const answers = (await text(child.stdout)).trim().split('\n');
  expect(answers.map((line) => JSON.parse(line))).toMatchObject([
    { error: { code: -32700 } },
    { error: { code: -32600 } },
    same,
  ]);
  await eventually(
    () => child.exitCode,
    (code) => code === 0,
  );
});

test('the transport keeps to the specification', async () => {
  const { admin } = server;
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  const statusOf = async (headers) => (await post(admin, ping, headers)).status;
  expect(await statusOf({ authorization: 'Bearer wrong' })).toBe(401);
  for (const origin of ['https://other.example', 'http://localhost.other.example', 'null', ''])
    expect(await statusOf({ origin })).toBe(403);
  for (const origin of ['https://app.example', 'http://localhost:6274']) expect(await statusOf({ origin })).toBe(200);
  expect(await statusOf({ 'mcp-protocol-version': '1999-01-01' })).toBe(400);
  expect(await post(admin, { jsonrpc: '2.0', method: 'notifications/initialized' })).toMatchObject({
    status: 202,
    text: '',
  });
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
  const search = { ...ping, method: 'tools/call', params: { name: 'evidence_search' } };
  expect((await post(admin, [search, cancel])).body).toMatchObject({ id: 1, result: { isError: false } });
  for (const method of ['GET', 'DELETE']) expect((await admin.request(method, '/mcp')).status).toBe(405);
});
