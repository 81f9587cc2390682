import { parseItem } from '@readback/contracts';
import fc from 'fast-check';
import { readConversation } from './conversation';
import { translateConversation } from './run';

const translate = (value, options?, format?) => translateConversation(readConversation(value, format), options);
const says = (role, content) => ({ role, content });
const asks = (content, ...calls) => ({
  role: 'assistant',
  content,
  tool_calls: calls.map(([id, name, args = '{}']) => ({ id, type: 'function', function: { name, arguments: args } })),
});
const answers = (id, content) => ({ role: 'tool', tool_call_id: id, content });
const outline = ({ items }) =>
  items.map((item) => {
    if (item.type === 'turn') return [item.turn, item.role, item.text];
    return item.type === 'action'
      ? [item.turn, item.call_id, item.name, item.arguments]
      : [item.call_id, item.ok, item.output];
  });

describe('OpenAI chat', () => {
  test('words come before the calls of their message, and parallel calls share a recorded turn', () => {
    const run = translate([
      says('user', 'Block both.'),
      asks('Blocking.', ['a', 'block', '{"card":12345678901234567891}'], ['b', 'block', '{"card":']),
      answers('b', 'Error: bad card'),
      answers('a', '{"blocked": true}'),
      says('Assistant', [{ type: 'text', text: 'One is blocked.' }]),
    ]);
    expect(outline(run)).toEqual([
      [1, 'user', 'Block both.'],
      [2, 'assistant', 'Blocking.'],
      [3, 'assistant', ''],
      [3, 'a#1', 'block', { card: '12345678901234567891' }],
      [3, 'b#2', 'block', '{"card":'],
      ['b#2', undefined, 'Error: bad card'],
      ['a#1', undefined, { blocked: true }],
      [4, 'assistant', 'One is blocked.'],
    ]);
    expect(run.end).toEqual({ type: 'run_end', run: run.run, undated: true });
  });

  test('a repeated id pairs by position, and never with an abandoned earlier call', () => {
    const run = translate([
      asks(null, ['x', 'abandoned']),
      asks(null, ['x', 'first'], ['x', 'second']),
      answers('x', '1'),
      answers('x', '2'),
    ]);
    expect(outline(run).slice(-2)).toEqual([
      ['x#2', undefined, 1],
      ['x#3', undefined, 2],
    ]);
  });

  test('the older function_call pairs by name', () => {
    const run = translate([
      { role: 'assistant', function_call: { name: 'now', arguments: '{}' } },
      { role: 'function', name: 'now', content: 'noon' },
    ]);
    expect(outline(run).at(-1)).toEqual(['now#1', undefined, 'noon']);
  });

  test.each([
    [answers('lost', 'ok'), 'a tool result answers no call (lost)'],
    [asks(null, ['a', '']), 'a tool call has no name'],
    [says('robot', 'hi'), 'unknown role "robot"'],
    [says('assistant', [{ type: 'tool-call' }]), 'unknown type "tool-call"'],
    [7, 'a message is not an object'],
  ])('a run that may lack a call is not ended: %j', (message, reason) => {
    const run = translate([says('user', 'Hi'), message]);
    expect(run.unused).toEqual([{ where: 'message 2', reason }]);
    expect(run.end).toBeUndefined();
  });

  test('a time dates every event in place of undated', () => {
    const { items, end } = translate([asks('Hi', ['a', 'f']), answers('a', '1')], { at: '2026-01-01T00:00:00Z' });
    for (const item of [...items, end])
      expect([item.event_ts, item.undated]).toEqual(['2026-01-01T00:00:00Z', undefined]);
  });
});

describe('the run', () => {
  const chat = [says('user', 'Hi'), asks(null, ['a', 'f', '{"x":1,"y":2}'])];

  test('is the same however the conversation is held or spelt', () => {
    const respelt = [
      { content: [{ type: 'text', text: 'Hi' }], role: 'user' },
      asks('', ['a', 'f', '{ "y": 2, "x": 1 }']),
    ];
    for (const same of [{ messages: chat, model: 'm' }, { traj: chat }, respelt]) {
      expect(translate(same)).toEqual(translate(chat));
    }
  });

  test('differs with a label, the agent, the time or an attachment', () => {
    const withImage = (url) => [says('user', [{ type: 'image_url', image_url: { url } }]), ...chat];
    const runs = [
      ...[chat, { trial: 0, traj: chat }, { trial: 1, traj: chat }, withImage('a'), withImage('b')].map((v) =>
        translate(v),
      ),
      translate(chat, { agent: 'bot' }),
      translate(chat, { at: '2026-01-01T00:00:00Z' }),
    ];
    expect(new Set(runs.map(({ run }) => run)).size).toBe(runs.length);
  });

  test('of any chat has valid items, unique call ids and at most one result for each', () => {
    const id = fc.constantFrom('a', 'b');
    const message = fc.oneof(
      fc.tuple(fc.constantFrom('user', 'assistant'), fc.string()).map(([role, text]) => says(role, text)),
      fc.array(fc.tuple(id, fc.constant('f'), fc.json())).map((calls) => asks(null, ...calls)),
      fc.tuple(id, fc.oneof(fc.string(), fc.json())).map(([to, text]) => answers(to, text)),
    );
    fc.assert(
      fc.property(fc.array(message, { minLength: 1 }), (messages) => {
        const { items, unused } = translate(messages);
        for (const item of items) parseItem(JSON.parse(JSON.stringify(item)));
        const ids = (type) => items.filter((item) => item.type === type).map((item) => item.call_id);
        expect(new Set(ids('action')).size).toBe(messages.flatMap((m) => m.tool_calls ?? []).length);
        expect(new Set(ids('result')).size + unused.length).toBe(messages.filter((m) => m.role === 'tool').length);
      }),
      { seed: 1 },
    );
  });
});

describe('other formats', () => {
  const anthropic = {
    system: 'Be brief.',
    messages: [
      says('assistant', [
        { type: 'thinking', thinking: 'It is done.' },
        { type: 'server_tool_use', id: 's', name: 'web_search', input: { query: 'q' } },
        { type: 'web_search_tool_result', tool_use_id: 's', content: { type: 'web_search_tool_result_error' } },
        { type: 'text', text: 'The card ' },
        { type: 'text', text: 'is next' },
        { type: 'text', text: '.' },
        { type: 'tool_use', id: 't', name: 'block', input: {} },
      ]),
      says('user', [{ type: 'tool_result', tool_use_id: 't', content: [{ type: 'text', text: '[1]' }] }]),
    ],
  };

  test('Anthropic: blocks keep their order, and reasoning is not speech', () => {
    const run = translate(anthropic);
    expect(outline(run)).toEqual([
      [1, 'system', 'Be brief.'],
      [2, 'assistant', ''],
      [2, 's#1', 'web_search', { query: 'q' }],
      ['s#1', false, { type: 'web_search_tool_result_error' }],
      [3, 'assistant', 'The card is next.'],
      [4, 'assistant', ''],
      [4, 't#2', 'block', {}],
      ['t#2', undefined, [1]],
    ]);
    expect(run.skipped).toEqual(['reasoning']);
  });

  test('a wrong --format is told, and ends no run', () => {
    const run = translate([asks('Hi', ['a', 'f'])], {}, 'anthropic');
    expect([run.unused[0].reason, run.end]).toEqual(['in the format openai, not anthropic', undefined]);
  });

  const responses = {
    input: [
      says('user', 'Go'),
      { type: 'function_call', call_id: 'a', name: 'f', arguments: '{"n":1}', status: 'completed' },
      { type: 'custom_tool_call', call_id: 'b', name: 'g', input: 'ls' },
      { type: 'function_call_output', call_id: 'a', output: 'fine' },
    ],
    output: [
      { type: 'mcp_call', id: 'm', name: 'h', arguments: '{}', error: 'denied', output: null },
      { type: 'web_search_call', id: 'w', status: 'completed', action: { query: 'q' } },
      { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] },
    ],
  };

  test('Responses: a completed function call is no result, a completed hosted call is', () => {
    const run = translate(responses);
    expect(outline(run).filter((row) => row[2] !== '')).toEqual([
      [1, 'user', 'Go'],
      [2, 'a#1', 'f', { n: 1 }],
      [2, 'b#2', 'g', 'ls'],
      ['a#1', undefined, 'fine'],
      [3, 'm#3', 'h', {}],
      ['m#3', false, 'denied'],
      [4, 'w#4', 'web_search', { query: 'q' }],
      ['w#4', true, undefined],
      [5, 'assistant', 'Done.'],
    ]);
    expect(run.end).toBeDefined();
  });

  test('Responses: a part of a conversation is not ended', () => {
    expect(translate({ ...responses, previous_response_id: 'resp_1' }).end).toBeUndefined();
    expect(translate({ output: responses.output }).end).toBeUndefined();
  });

  test("tau2: the user's own calls are not the agent's", () => {
    const run = translate([
      { role: 'user', tool_calls: [{ id: 'a', name: 'reboot', arguments: {}, requestor: 'user' }] },
      { role: 'tool', id: 'a', content: 'rebooted', requestor: 'user', error: false },
      { role: 'assistant', tool_calls: [{ id: 'a', name: 'refund', arguments: { n: 1 }, requestor: 'assistant' }] },
      { role: 'tool', id: 'a', content: 'Error', requestor: 'assistant', error: true },
    ]);
    expect(outline(run).slice(1)).toEqual([
      [1, 'a#1', 'refund', { n: 1 }],
      ['a#1', false, 'Error'],
    ]);
  });
});

test.each(['toolInvocations', 'toolCalls', 'parts'])('calls under %s are named, and leave the run open', (member) => {
  const messages = [{ role: 'assistant', content: 'Blocked.', [member]: [{ toolName: 'block_card' }] }];
  const { unused, end } = translateConversation(readConversation(messages));
  expect([unused, end]).toEqual([[{ where: 'message 1', reason: expect.stringContaining(member) }], undefined]);
});
