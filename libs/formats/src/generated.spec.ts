import { parseItem, ReadbackError } from '@readback/contracts';
import fc from 'fast-check';
import { cloudEventItems, structuredCloudEventItems } from './cloud-events';
import { junitItems, readJunit } from './junit';
import { decodeTraceRequest } from './otlp/protobuf';
import { protobufOf } from './otlp/testing/wire';
import { translateTraces } from './otlp/traces';
import { readConversation } from './transcripts/conversation';
import { translateConversation } from './transcripts/run';

const SEEDED = { seed: 2026, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };
const ODD = [null, true, 0, -1, 1e308, '', '\0', '\ud800', '__proto__', '{"a":', '1e999', [], [[]], [null], {}];

/** A sample in which some values are replaced by odd ones, or by other parts of it. */
function mutated(...samples) {
  const changes = fc.array(
    fc.tuple(fc.nat(), fc.oneof(fc.constantFrom(...ODD), fc.nat(), fc.jsonValue({ maxDepth: 2 }))),
    { maxLength: 4 },
  );
  return fc.tuple(fc.constantFrom(...samples), changes).map(([sample, list]) => {
    const placesIn = (value) =>
      value && typeof value === 'object'
        ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
        : [];
    const copy = (value) => JSON.parse(JSON.stringify(value));
    const root = [copy(sample)];
    for (const [at, change] of list) {
      const places = placesIn(root);
      const [[holder, key], [other, its]] = [at, Number.isInteger(change) && change > 0 ? change : at].map(
        (n) => places[n % places.length],
      );
      holder[key] = copy(holder === other && key === its ? change : other[its]);
    }
    return root[0];
  });
}

/** Bytes with some of them replaced, and perhaps cut short. */
const damaged = (bytes, values = fc.nat(255)) =>
  fc
    .tuple(fc.array(fc.tuple(fc.nat(bytes.length - 1), values), { maxLength: 3 }), fc.nat(8 * bytes.length))
    .map(([changes, end]) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of changes) copy[at] = value;
      return copy.subarray(0, end);
    });

function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof ReadbackError) return undefined;
    throw error;
  }
}

/** Each input gives the same items twice, or is refused with a cause. Some do give items that can be published. */
function survives(inputs, translate) {
  let valid = 0;
  fc.assert(
    fc.property(inputs, (input) => {
      const [first, second] = [1, 2].map(() => JSON.stringify(unlessRefused(() => translate(input)) ?? []));
      valid += JSON.parse(first).filter((item) => unlessRefused(() => parseItem(item))).length;
      return first === second;
    }),
    SEEDED,
  );
  expect(valid).toBeGreaterThan(SEEDED.numRuns / 20);
}

const text = (type) => ({ type, text: 'Done.' });
const CONVERSATIONS = {
  openai: [
    {
      role: 'assistant',
      content: [text('text')],
      tool_calls: [{ id: 'a', function: { name: 'pay', arguments: '{"n":1}' } }],
    },
    { role: 'tool', tool_call_id: 'a', content: 'ok' },
    { role: 'assistant', function_call: { name: 'pay', arguments: '{}' } },
  ],
  anthropic: {
    system: [text('text')],
    messages: [
      { role: 'assistant', content: [text('text'), { type: 'tool_use', id: 'a', name: 'pay', input: { n: 1 } }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', is_error: false, content: [text('text')] }] },
    ],
  },
  responses: {
    id: 'r',
    input: 'Pay',
    output: [
      { type: 'function_call', call_id: 'a', name: 'pay', arguments: '{}' },
      { type: 'function_call_output', call_id: 'a', output: 'ok' },
      { type: 'web_search_call', id: 'b', status: 'completed', action: { query: 'q' } },
      { type: 'message', role: 'assistant', content: [text('output_text')] },
    ],
  },
  tau2: {
    task_id: 1,
    messages: [
      { role: 'assistant', turn_idx: 0, tool_calls: [{ id: 'a', name: 'pay', arguments: {}, requestor: 'assistant' }] },
      { role: 'tool', tool_messages: [{ role: 'tool', id: 'a', content: 'ok', error: false }] },
    ],
  },
};

describe('generated input is translated or refused, and never breaks the reader of', () => {
  test.each(Object.keys(CONVERSATIONS))('%s transcripts', (format) =>
    survives(fc.tuple(mutated(CONVERSATIONS[format]), fc.constantFrom(undefined, format)), ([value, named]) => {
      const conversation = readConversation(value, named);
      return conversation && translateConversation(conversation).items;
    }),
  );

  const span = (n, attributes) => ({
    traceId: 'ab'.repeat(16),
    spanId: `${n}`.repeat(16),
    parentSpanId: '1'.repeat(16),
    startTimeUnixNano: '1780000000000000001',
    status: { code: 2, message: 'failed' },
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key,
      value: typeof value === 'string' ? { stringValue: value } : value,
    })),
  });
  const spans = [
    span(1, { 'gen_ai.output.messages': '[{"role":"assistant","parts":[{"type":"text","content":"Done."}]}]' }),
    span(2, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'pay',
      'gen_ai.tool.call.arguments': {
        kvlistValue: { values: [{ key: 'n', value: { arrayValue: { values: [{ intValue: '1' }] } } }] },
      },
    }),
    span(3, { 'llm.output_messages.0.message.role': 'assistant', 'llm.output_messages.0.message.content': 'Done.' }),
    span(4, { 'gcp.vertex.agent.llm_response': '{"content":{"role":"model","parts":[{"text":"Done."}]}}' }),
  ];
  const traces = { resourceSpans: [{ scopeSpans: [{ spans }] }] };
  test('OTLP in JSON', () => survives(mutated(traces), (request) => translateTraces(request).items));
  test('OTLP in protobuf', () =>
    survives(damaged(protobufOf(traces)), (bytes) => translateTraces(decodeTraceRequest(bytes)).items));

  const envelope = { specversion: '1.0', id: '1', source: '/s', type: 't', time: '2026-01-01T00:00:00Z' };
  const data = { agent: 'a', items: [{ summary: 's' }] };
  const encoded = { ...envelope, datacontenttype: 'application/json', data_base64: btoa(JSON.stringify(data)) };
  test('structured CloudEvents', () => survives(mutated({ ...envelope, data }, [encoded]), structuredCloudEventItems));
  test('binary CloudEvents', () => {
    const header = ([key, value]) => [
      `ce-${key}`,
      fc.oneof({ weight: 6, arbitrary: fc.constant(value) }, damaged(Buffer.from(value))),
    ];
    const headers = fc.record(Object.fromEntries(Object.entries(envelope).map(header)));
    survives(fc.tuple(headers, damaged(Buffer.from(JSON.stringify(data)))), (message) => cloudEventItems(...message));
  });

  test('JUnit reports', () => {
    const xml = `<?xml version="1.0"?><testsuites><testsuite errors="1" timestamp="2026-01-01T00:00:00Z" time="1e9">
      <testcase name="a &lt; &#98;" status="run"><failure><![CDATA[<x>]]></failure></testcase><!-- c --></testsuite></testsuites>`;
    const markup = fc.constantFrom(...Buffer.from('<>/"&#;:@_ 09\0'));
    survives(damaged(Buffer.from(xml), markup), (bytes) =>
      junitItems([readJunit(bytes.toString())], { run: 'r', writtenAt: envelope.time }),
    );
  });
});
