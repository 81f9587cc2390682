import { canonical, sha256 } from '@readback/proof';
import { gzipSync } from 'node:zlib';
import { startServer } from './testing/server';

let server, admin, agent;
beforeAll(async () => {
  server = await startServer();
  admin = server.admin;
  agent = await admin.as('agent', 'bot');
});
afterAll(() => server?.stop());

const post = (body, headers?, by = agent) => by.request('POST', '/v1/evidence', body, headers);
const eventOf = async ({ id }) => (await admin.get(`/v1/events/${id}`)).event;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

it('gives an event the hash of its content and origin as its id, and stamps nothing into it', async () => {
  const { body } = await post({ agent: 'a', items: [{ summary: 'One', run: 7, entity: null }] });
  const event = { agent: 'a', run: '7', summary: 'One', type: 'claim' };
  expect(body.accepted).toEqual([
    {
      index: 0,
      id: sha256(canonical({ workspace: 'default', publisher: 'bot', role: 'agent', event })),
      seq: expect.any(Number),
      duplicate: false,
    },
  ]);
  expect(await admin.get(`/v1/events/${body.accepted[0].id}`)).toMatchObject({
    publisher: 'bot',
    role: 'agent',
    authority: 'reported',
    workspace: 'default',
    event,
  });
  expect((await post(event)).body.accepted).toEqual([{ ...body.accepted[0], duplicate: true }]);
});

it.each([
  ['a bare array', '[{"summary":"Same"},{"summary":"Too"}]', {}],
  ['JSON Lines with a BOM, CRLF and blank lines', '\ufeff{"summary":"Same"}\r\n\r\n{"summary":"Too"}\r\n', {}],
  ['gzip', gzipSync('{"items":[{"summary":"Same"},{"summary":"Too"}]}'), { 'content-encoding': 'gzip' }],
  [
    "curl's default content type",
    '[{"summary":"Same"},{"summary":"Too"}]',
    { 'content-type': 'application/x-www-form-urlencoded' },
  ],
])('takes %s', async (_, body, headers) => {
  const ids = (await agent.publish({ summary: 'Same' }, { summary: 'Too' })).map(({ id }) => id);
  expect((await post(body, headers)).body.accepted.map(({ id }) => id)).toEqual(ids);
});

it('accepts the good items of a batch and names what is wrong with each other', async () => {
  const lines = [
    '{"summary":"Fine"}',
    '{"type":"decision","summary":"s","outcome":"held"}',
    '{"summary":"s","level":"verified"}',
    '{"summary":"s","event_ts":"2026-06-15T10:00:00"}',
    '{"summary":"s","event_ts":"2026-02-30T10:00:00Z"}',
    '{"summary":"s","run":"a\\nb"}',
    '{"summary":"s","__proto__":{}}',
    '{"summary":"s","metadata":{"n":1e999}}',
    `{"summary":"s","metadata":{"n":${nested(63)}}}`,
    `{"summary":"${'é'.repeat(8193)}"}`,
    `{"summary":"s","metadata":{"n":"${'x'.repeat(1 << 20)}"}}`,
    '{"summary":',
    `{"summary":"Deep enough","metadata":{"n":${nested(62)}}}`,
  ];
  const { status, body } = await post(lines.join('\n'));
  expect([status, body.accepted.map(({ index }) => index)]).toEqual([200, [0, 12]]);
  expect(body.rejected[0]).toEqual({
    index: 1,
    code: 'invalid_event',
    message: 'rule: required for a decision',
    retryable: false,
  });
  expect(body.rejected.slice(1).map(({ message }) => message)).toEqual(
    [
      /^level: unknown/,
      /^event_ts: has no time zone/,
      /^event_ts: must be/,
      /^run: .*control/,
      /^__proto__: unknown/,
      /too large/,
      /64 deep/,
      /^summary: .*16384/,
      /1 MiB/,
      /JSON/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

it.each([
  ['broken JSON', '{"items":[', {}, 400, 'invalid_json'],
  ['invalid UTF-8', Buffer.from('{"summary":"\xff"}', 'latin1'), {}, 400, 'invalid_json'],
  ['too many items', JSON.stringify(Array(10_001).fill({})), {}, 413, 'too_large'],
  ['too many bytes', ' '.repeat((16 << 20) + 1), {}, 413, 'too_large'],
  ['a compressed bomb', gzipSync(Buffer.alloc(64 << 20)), { 'content-encoding': 'gzip' }, 413, 'too_large'],
  ['broken gzip', 'nonsense', { 'content-encoding': 'gzip' }, 400, 'invalid_request'],
])('refuses %s as a problem', async (_, body, headers, status, code) => {
  const response = await post(body, headers);
  expect(response.headers.get('content-type')).toMatch('application/problem+json');
  expect([response.status, response.body]).toMatchObject([status, { status, code, retryable: false }]);
});

it('gives text and big integers back as they were sent', async () => {
  const text = 'nul \u0000 half \ud83d back\\slash \t tab \u2028 \' " 😀';
  const metadata = `{"__proto__":{"a":1},"big":-12345678901234567890,"quoted":"x 12345678901234567890","small":1.5,"\\u0000":1}`;
  const run = 'r/\\ \ud83d?';
  const { body } = await post(
    `{"summary":${JSON.stringify(text)},"run":${JSON.stringify(run)},"entity":9007199254740993,"event_ts":"2026-06-15 10:46:03.123456789+02:00","metadata":${metadata}}`,
  );
  const sent = { summary: text, run, entity: '9007199254740993', event_ts: '2026-06-15 10:46:03.123456789+02:00' };
  const event = await eventOf(body.accepted[0]);
  expect(event).toMatchObject(sent);
  expect(canonical(event.metadata)).toBe(
    '{"\\u0000":1,"__proto__":{"a":1},"big":"-12345678901234567890","quoted":"x 12345678901234567890","small":1.5}',
  );
  expect((await admin.get('/v1/claims', { entity: sent.entity })).items).toMatchObject([sent]);
});

it('treats a used idempotency key as a duplicate if only the time differs, and else records the conflict once', async () => {
  const item = { summary: 'Refunded', idempotency_key: 'k1', event_ts: '2026-06-15T10:00:00Z' };
  const [first] = await agent.publish(item);
  const later = { ...item, event_ts: '2026-06-15T10:00:05Z' };
  expect(await agent.publish(later)).toEqual([{ ...first, duplicate: true }]);

  const changed = { ...item, summary: 'Not refunded' };
  for (let tries = 0; tries < 2; tries++)
    expect((await post(changed)).body.rejected).toMatchObject([{ code: 'idempotency_conflict', retryable: false }]);
  const refusals = (await agent.all('/v1/events', { type: 'refusal' })).filter(
    ({ event }) => event.code === 'idempotency_conflict',
  );
  expect(refusals).toMatchObject([{ event: { refused: changed } }]);

  const idOf = (event) =>
    sha256(canonical({ workspace: 'default', publisher: 'bot', role: 'agent', event: { ...event, type: 'claim' } }));
  expect((await agent.get(`/v1/events/${idOf(later)}`)).id).toBe(first.id);
  expect((await agent.get(`/v1/events/${idOf(changed)}`)).id).toBe(refusals[0].id);
  expect(await admin.publish(changed)).toMatchObject([{ duplicate: false }]);
  expect(await admin.all('/v1/events', { publisher: 'bot', idempotency_key: 'k1' })).toMatchObject([{ id: first.id }]);
});

it('refuses what a role may not publish, and what only the platform writes, leaving refusals', async () => {
  const forged = [
    { type: 'verification', run: 'forged', outcome: 'match' },
    { type: 'genesis', run: { a: 1 }, idempotency_key: 5 },
    { type: 'key', role: 'admin' },
  ];
  expect((await post(forged, {}, admin)).body).toMatchObject({
    accepted: [],
    rejected: Array(3).fill({ code: 'forbidden' }),
  });
  expect((await post({ type: 'run_end', run: 'forged' })).body.rejected).toMatchObject([{ code: 'forbidden' }]);
  expect(
    (await admin.all('/v1/events', { run: 'forged' })).map(({ event }) => [event.type, event.refused.type]),
  ).toEqual([
    ['refusal', 'verification'],
    ['refusal', 'run_end'],
  ]);
});

it('numbers concurrent and repeated publishes densely, each once, with times that never go back', async () => {
  const tenant = await admin.workspace('concurrent');
  const answers = await Promise.all(
    Array.from({ length: 120 }, (_, n) => tenant.publish({ summary: `Note ${n % 60}` })),
  );
  expect(answers.flat().filter(({ duplicate }) => !duplicate)).toHaveLength(60);
  const entries = await tenant.all('/v1/events', { limit: 25 });
  expect(entries.map(({ seq }) => seq)).toEqual([...Array(62).keys()]);
  const times = entries.map(({ recorded_at }) => recorded_at);
  expect(times).toEqual(times.toSorted());
});

describe('a correction', () => {
  it('hides the older claim from lists, leaves its grade, and is told to whoever repeats it', async () => {
    const older = { summary: 'The pool was too small.', scope_key: 'corrections' };
    const [{ id, seq }] = await agent.publish(older);
    const [newer] = await agent.publish({ summary: 'A lock was held.', scope_key: 'corrections', supersedes: id });
    const listed = async (query) =>
      (await agent.all('/v1/claims', { scope_key: 'corrections', ...query })).map((claim) => [
        claim.id,
        claim.superseded_by,
      ]);
    expect(await listed({})).toEqual([[newer.id, []]]);
    expect(await listed({ superseded: true })).toEqual([
      [newer.id, []],
      [id, [newer.id]],
    ]);
    expect(await listed({ as_of_seq: seq })).toEqual([[id, []]]);
    expect(await agent.publish(older)).toMatchObject([{ duplicate: true, superseded_by: [newer.id] }]);
  });

  it("must name a claim, and an agent's must be its own or another agent's without a control", async () => {
    const other = await admin.as('agent', 'other');
    const targets = [
      ...(await other.publish(
        { summary: 'Plain' },
        { summary: 'Controlled', control: 'c' },
        { type: 'turn', run: 'r', turn: 1, role: 'user', text: '' },
      )),
      ...(await admin.publish({ summary: 'By a person' })),
    ];
    const { body } = await post(targets.map(({ id }) => ({ summary: 'No', supersedes: id })));
    expect(body.rejected.map(({ index, code }) => [index, code])).toEqual([
      [1, 'forbidden'],
      [2, 'unknown_claim'],
      [3, 'forbidden'],
    ]);
  });
});
