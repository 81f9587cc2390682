import { ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { gzipSync } from 'node:zlib';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';
import { startSystem } from './testing/system-of-record';

const EXPORTERS = [
  ['protobuf', 'none', ProtobufExporter],
  ['protobuf', 'gzip', ProtobufExporter],
  ['json', 'none', JsonExporter],
  ['json', 'gzip', JsonExporter],
];
const PROTOBUF = { 'content-type': 'application/x-protobuf' };

let server, system;
let count = 0;
beforeAll(async () => {
  system = await startSystem();
  server = await startServer({
    config: { capabilities: { card: { method: 'api', url: `${system.url}/cards/{entity}` } } },
  });
  await server.admin.apply({
    id: 'card-block',
    action: { name: 'block_card', arguments: { card_id: '{entity}' } },
    verification: { after: [{ capability: 'card', expect: { status: 'blocked' }, within: '10ms' }] },
    claims_from: { calls: true },
  });
});
afterAll(async () => {
  await server.stop();
  system.stop();
});

const workspace = () => server.admin.workspace(`otlp-${count++}`);
const attributes = (values) => Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
const span = (n, values, fields = {}) => ({
  traceId: 'a'.repeat(32),
  spanId: n.toString(16).padStart(16, '0'),
  startTimeUnixNano: '1780000000000000000',
  attributes: attributes(values),
  ...fields,
});
const TOOL = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'block_card' };
const tool = (n, values = {}, fields = {}) => span(n, { ...TOOL, ...values }, fields);
const send = (api, spans) => api.ok('POST', '/v1/traces', { resourceSpans: [{ scopeSpans: [{ spans }] }] });
const lastSeq = async (api) => (await api.get('/v1/events', { limit: 1 })).as_of_seq;
const grown = (api, seq) =>
  eventually(
    () => lastSeq(api),
    (last) => last >= seq,
  );

test.each(EXPORTERS)(
  'the %s exporter (compression: %s) gets each write verified',
  async (kind, compression, Exporter) => {
    const run = `${kind}-${compression}`;
    const { key } = await server.admin.as('observer', run);
    const exporter = new Exporter({
      url: `${server.url}/v1/traces`,
      headers: { authorization: `Bearer ${key}` },
      compression,
    });
    const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
    const tracer = provider.getTracer('bank');
    const root = tracer.startSpan('invoke_agent', { attributes: { 'gen_ai.conversation.id': run } });
    for (const [card, status, code] of [
      ['done', 'blocked', SpanStatusCode.UNSET],
      ['lost', 'active', SpanStatusCode.OK],
      ['failed', 'active', SpanStatusCode.ERROR],
    ]) {
      system.states.set(card, { status });
      const call = { ...TOOL, 'gen_ai.tool.call.arguments': JSON.stringify({ card_id: card }) };
      tracer
        .startSpan('execute_tool', { attributes: call }, trace.setSpan(ROOT_CONTEXT, root))
        .setStatus({ code })
        .end();
    }
    const said = [{ role: 'assistant', parts: [{ type: 'text', content: 'Gesperrt ✓' }] }];
    root.setAttribute('gen_ai.output.messages', JSON.stringify(said)).end();
    await provider.forceFlush();
    await provider.shutdown();

    const claims = await eventually(
      () => server.admin.all('/v1/claims', { run, order: 'oldest' }),
      (all) => all.length > 1 && all.every(({ settled }) => settled),
    );
    expect(claims).toMatchObject([
      { entity: 'done', status: 'supported', level: 'verified' },
      { entity: 'lost', status: 'contradicted', findings: [{ code: 'not_applied' }] },
    ]);
    expect(await server.admin.all('/v1/events', { run, type: 'turn' })).toMatchObject([
      { event: { text: 'Gesperrt ✓' } },
    ]);
  },
);

test('a resent span adds nothing, with or without the parent that names its conversation', async () => {
  const admin = await workspace();
  const parent = span(1, { 'session.id': 'conv-7' });
  const [early, late] = [2, 3].map((n) => tool(n, {}, { parentSpanId: parent.spanId }));
  const before = await lastSeq(admin);
  await send(admin, [early]);
  await grown(admin, before + 2);
  expect(await send(admin, [early, late, late, parent])).toEqual({});
  await grown(admin, before + 4);
  expect(await send(admin, [late])).toEqual({});
  const runs = (await admin.all('/v1/events', { after_seq: before })).map(({ event }) => event.run);
  expect(runs).toEqual([early.traceId, early.traceId, 'conv-7', 'conv-7']);
});

test('a request may hold more than 10,000 items and 16 MiB, and a large value is kept whole', async () => {
  const admin = await workspace();
  const [large, deep] = ['é'.repeat(9 * 1024 * 1024), '['.repeat(20_000) + ']'.repeat(20_000)];
  const spans = Array.from({ length: 5_001 }, (_, n) => tool(n + 2));
  spans.push(tool(1, { 'session.id': 'big', 'gen_ai.tool.call.arguments': deep, 'gen_ai.tool.call.result': large }));
  const before = await lastSeq(admin);
  expect(await send(admin, spans)).toEqual({});
  await grown(admin, before + 10_005);

  const [action, result] = await admin.all('/v1/events', { run: 'big' });
  expect(action.event.arguments).toBe(deep);
  expect((await admin.request('GET', `/v1/artifacts/${result.event.cites[0].artifact}`)).text === large).toBe(true);
  expect(await send(admin, spans.slice(-1))).toEqual({});
  expect(await lastSeq(admin)).toBe(before + 10_005);
});

test('bad spans are counted once each in a partial success, and spoil no other', async () => {
  const admin = await workspace();
  const bad = [
    tool(2, {}, { traceId: 'x' }),
    tool(3, { 'session.id': 'a\nb' }),
    tool(4, { 'session.id': 'r'.repeat(513) }),
  ];
  expect(await send(admin, [tool(1), ...bad])).toEqual({
    partialSuccess: {
      rejectedSpans: '3',
      errorMessage: expect.stringMatching(/traceId.*512 bytes.*control characters/),
    },
  });
  expect(await admin.all('/v1/events', { type: 'action' })).toHaveLength(1);
});

test('answers are in the encoding of the request, and failures are a Status', async () => {
  const admin = await workspace();
  const answer = async (api, body, headers) => {
    const { status, text, headers: given } = await api.request('POST', '/v1/traces', body, headers);
    return [status, given.get('content-type').split(';')[0], text];
  };
  const inProtobuf = (status, cause) => [status, PROTOBUF['content-type'], expect.stringMatching(`^\x12[^]*${cause}`)];
  const inJson = (status, cause) => [status, 'application/json', expect.stringMatching(`^{"message":".*${cause}`)];
  const gzipped = { 'content-encoding': 'gzip' };

  expect(await answer(admin, Buffer.alloc(0), PROTOBUF)).toEqual([200, PROTOBUF['content-type'], '']);
  expect(await answer(admin, '{}')).toEqual([200, 'application/json', '{}']);
  expect(await answer(admin, Buffer.from([10, 9, 1]), PROTOBUF)).toEqual(inProtobuf(400, 'not a protobuf'));
  const badName = Buffer.from([10, 7, 18, 5, 18, 3, 42, 1, 0xff]);
  expect(await answer(admin, badName, PROTOBUF)).toEqual(inProtobuf(400, 'not a protobuf'));
  expect(await answer(admin, '', { ...PROTOBUF, authorization: 'Bearer no' })).toEqual(inProtobuf(401, 'key'));
  expect(await answer(await admin.as('reviewer'), '{}')).toEqual(inJson(403, 'role'));
  expect(await answer(admin, '{"resourceSpans": 1}')).toEqual(inJson(400, 'resourceSpans'));
  expect(await answer(admin, gzipSync(Buffer.alloc(64 * 1024 * 1024 + 1)), gzipped)).toEqual(inJson(413, '64 MiB'));
  expect(await answer(admin, gzipSync('{},'.repeat(4_000_001)), gzipped)).toEqual(inJson(413, 'brackets'));
  const emptyFields = gzipSync(Buffer.alloc(16_000_002, Buffer.from([16, 0])));
  expect(await answer(admin, emptyFields, { ...PROTOBUF, ...gzipped })).toEqual(inProtobuf(413, 'fields'));
  expect((await answer(admin, '{}', { 'content-type': 'text/plain' }))[0]).toBe(415);
});
