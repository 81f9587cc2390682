import { parseItem } from '@readback/contracts';
import fc from 'fast-check';
import { decodeTraceRequest, encodeTraceFailure, encodeTraceResponse, traceResponse } from './protobuf';
import { protobufOf } from './testing/wire';
import { TraceTranslator, translateTraces } from './traces';

const TRACE = 'ab'.repeat(16);
const id = (n) => String(n).padStart(16, '0');
const pairs = (values) =>
  Object.entries(values).map(([key, value]) => ({
    key,
    value: typeof value === 'string' ? { stringValue: value } : value,
  }));
const span = (n, attributes, more = {}) => ({
  traceId: TRACE,
  spanId: id(n),
  startTimeUnixNano: '1780000000000000001',
  endTimeUnixNano: '1780000001000002003',
  attributes: pairs(attributes),
  ...more,
});
const tool = (n, attributes = {}, more = {}) =>
  span(n, { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'block', ...attributes }, more);
const request = (...spans) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
const itemsOf = (...spans) => translateTraces(request(...spans)).items;

test.each([
  [
    'gen_ai.operation.name',
    'execute_tool',
    'gen_ai.tool.name',
    'gen_ai.tool.call.id',
    'gen_ai.tool.call.arguments',
    'gen_ai.tool.call.result',
  ],
  ['openinference.span.kind', 'TOOL', 'tool.name', 'tool.id', 'input.value', 'output.value'],
  ['ai.operationId', 'ai.toolCall', 'ai.toolCall.name', 'ai.toolCall.id', 'ai.toolCall.args', 'ai.toolCall.result'],
])('a span with %s is an action and a result', (mark, kind, name, callId, input, output) => {
  const items = itemsOf(
    span(1, { [mark]: kind, [name]: 'block', [callId]: 'c', [input]: '{"card":7}', [output]: 'done' }),
  );
  const call = { run: TRACE, call_id: `c#${id(1)}` };
  expect(items).toMatchObject([
    { ...call, type: 'action', name: 'block', arguments: { card: 7 }, event_ts: '2026-05-28T20:26:40.000000001Z' },
    { ...call, type: 'result', ok: true, output: 'done', event_ts: '2026-05-28T20:26:41.000002003Z' },
  ]);
  for (const item of items) parseItem(JSON.parse(JSON.stringify(item)));
});

test.each([
  [{}, { status: { code: 2, message: 'boom' } }, false, 'boom'],
  [{}, { status: { code: 'STATUS_CODE_ERROR' } }, false, undefined],
  [{ 'error.type': 'Timeout' }, {}, false, 'Timeout'],
  [{}, { events: [{ name: 'exception', attributes: pairs({ 'exception.message': 'hm' }) }] }, undefined, 'hm'],
])('a failure is no success: %j %j', (attributes, more, ok, output) => {
  expect(itemsOf(tool(1, attributes, more))[1]).toMatchObject({ ok, output });
});

test('assistant text is a turn that comes after the calls that ended before it', () => {
  const parts = [
    { type: 'reasoning', content: 'Hm.' },
    { type: 'text', content: 'Blocked.' },
  ];
  const output = { 'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts }]) };
  const [action, , turn] = itemsOf(tool(1), span(2, output, { endTimeUnixNano: '1780000002000000000' }));
  expect(turn).toMatchObject({ type: 'turn', role: 'assistant', text: 'Blocked.' });
  expect(turn.turn).toBeGreaterThan(action.turn);
});

describe('the run', () => {
  const child = tool(3, {}, { parentSpanId: id(2) });
  const parents = [span(2, {}, { parentSpanId: id(1) }), span(1, { 'session.id': 'conv-7' })];

  test('is the conversation that an ancestor names, and a resent span adds nothing', () => {
    expect(itemsOf(child, ...parents, child).map((item) => item.run)).toEqual(['conv-7', 'conv-7']);
  });

  test('in a file, is found in a later request', () => {
    const translator = new TraceTranslator();
    const items = [request(child), request(...parents), request(child)].flatMap((one) => translator.add(one).items);
    expect([...items, ...translator.finish()]).toEqual(itemsOf(child, ...parents));
  });

  test('does not change the idempotency key', () => {
    const keys = (items) => items.map((item) => item.idempotency_key);
    expect(keys(itemsOf(child))).toEqual(keys(itemsOf(child, ...parents)));
  });

  test('of spans that are each other’s parent is the trace', () => {
    expect(itemsOf(child, span(2, {}, { parentSpanId: id(3) }))[0].run).toBe(TRACE);
  });
});

test('a bad span is rejected alone, and a bad request whole', () => {
  const { items, unused } = translateTraces(request(tool(0), tool(1, {}, { endTimeUnixNano: 'soon' }), tool(2)));
  expect(items).toHaveLength(2);
  expect(traceResponse(unused).partialSuccess).toEqual({
    rejectedSpans: '2',
    errorMessage:
      'span 1: spanId must be 16 hex digits, not all zero; span 2: endTimeUnixNano must be a count of nanoseconds since 1970',
  });
  expect(translateTraces({}).items).toEqual([]);
  expect(() => translateTraces({ resourceSpans: 1 })).toThrow('not an OTLP trace request');
});

describe('protobuf', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.record({ stringValue: fc.string({ unit: 'grapheme' }) }),
      fc.record({ boolValue: fc.boolean() }),
      fc.record({ intValue: fc.oneof(fc.integer(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String)) }),
      fc.record({ doubleValue: fc.double().map((n) => (Number.isFinite(n) ? n : String(n))) }),
      fc.record({ bytesValue: fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('base64')) }),
      fc.record({ arrayValue: fc.record({ values: fc.array(tie('value'), { maxLength: 3 }) }) }),
      fc.record({
        kvlistValue: fc.record({
          values: fc.array(fc.record({ key: fc.string(), value: tie('value') }), { maxLength: 3 }),
        }),
      }),
    ),
  }));

  test('gives the items that JSON gives', () => {
    fc.assert(
      fc.property(value, fc.constantFrom(0, 1, 2), (input, code) => {
        const more = { traceId: TRACE.toUpperCase(), parentSpanId: id(2), status: { code, message: 'm' } };
        const json = request(tool(1, { 'gen_ai.tool.call.arguments': input }, more), span(2, { 'session.id': 's' }));
        expect(translateTraces(decodeTraceRequest(protobufOf(json)))).toEqual(translateTraces(json));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('that is cut short or not UTF-8 is refused', () => {
    const bytes = protobufOf(request(tool(1)));
    expect(() => decodeTraceRequest(bytes.subarray(0, -3))).toThrow('not a protobuf OTLP trace request');
    bytes[bytes.indexOf('block')] = 0xff;
    expect(() => decodeTraceRequest(bytes)).toThrow('not a protobuf OTLP trace request');
  });

  test('answers have the field numbers of the specification', () => {
    const hex = (bytes) => Buffer.from(bytes).toString('hex');
    expect(hex(encodeTraceResponse(traceResponse([])))).toBe('');
    expect(hex(encodeTraceResponse(traceResponse([{ where: 'a', reason: 'b' }])))).toBe('0a0808011204613a2062');
    expect(hex(encodeTraceFailure('x'))).toBe('120178');
  });
});
