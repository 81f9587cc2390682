import { eventually } from './testing/eventually';
import { startServer } from './testing/server';

let server;
beforeAll(async () => (server = await startServer()));
afterAll(() => server?.stop());

const HOUR_MS = 3_600_000;
const ago = (hours) => new Date(Date.now() - hours * HOUR_MS).toISOString();
const tally = (counts) => ({ supported: 0, contradicted: 0, uncertain: 0, unchecked: 0, ...counts });
const SEND = { id: 'send', action: { name: 'send' }, claims_from: { says: 'It is sent' } };
const call = (run) => [
  { type: 'action', run, call_id: 'c', name: 'send' },
  { type: 'result', run, call_id: 'c', ok: true },
];

it('counts the claims that lists show, now and as of an earlier entry', async () => {
  const api = await server.admin.workspace('counts');
  await api.apply(SEND);
  const claim = (run, agent, more = {}) => ({ summary: 'Sent', control: 'send', run, agent, ...more });
  const accepted = await api.publish(
    { summary: 'A note' },
    claim('false', 'b\u00e9ta'),
    claim('true', 'alpha'),
    claim('old', 'alpha', { event_ts: ago(30) }),
  );
  const [note, untrue, , { seq }] = accepted;
  await api.publish(
    ...call('true'),
    { type: 'run_end', run: 'false' },
    { type: 'turn', run: 'true', agent: 'derived', turn: 1, role: 'assistant', text: 'It is sent' },
    { summary: 'A better note', supersedes: note.id },
    { summary: 'It was not sent', supersedes: untrue.id },
  );

  const now = await api.get('/v1/overview');
  expect(now).toMatchObject({
    counts: { supported: 2, contradicted: 1, uncertain: 1, unchecked: 2 },
    overdue: { count: 1 },
    findings: [{ code: 'no_action', count: 1 }],
  });
  expect(now.agents).toEqual({
    total: 4,
    items: [
      { name: 'b\u00e9ta', ...tally({ contradicted: 1 }) },
      { name: 'alpha', ...tally({ supported: 1, uncertain: 1 }) },
      tally({ unchecked: 2 }),
      { name: 'derived', ...tally({ supported: 1 }) },
    ],
  });
  expect(now.controls.items.map(({ name }) => name)).toEqual(['send', undefined]);
  for (const { start, ...counts } of [now.series[0], now.series.at(-1)]) {
    const to = new Date(Date.parse(start) + now.step_ms - 1).toISOString();
    for (const [status, count] of Object.entries(counts))
      expect(await api.all('/v1/claims', { status, from: start, to })).toHaveLength(count);
  }
  expect(now.series[0].uncertain).toBe(1);
  expect((await api.get('/v1/overview', { last: '24h' })).counts).toEqual({ ...now.counts, uncertain: 0 });
  expect((await api.get('/v1/overview', { as_of_seq: seq })).counts).toEqual(tally({ uncertain: 3, unchecked: 1 }));

  const regraded = await api.all('/v1/overview/regraded', { since_seq: seq, limit: 1 });
  expect(regraded.map(({ run, was, status }) => [run, was.status, status])).toEqual([
    ['true', 'uncertain', 'supported'],
    ['false', 'uncertain', 'contradicted'],
  ]);
  expect(await api.all('/v1/overview/regraded', { since_seq: seq, as_of_seq: seq })).toEqual([]);
});

it('charts an empty workspace, and one whose claims are millennia apart', async () => {
  const api = await server.admin.workspace('spans');
  expect((await api.get('/v1/overview')).counts).toEqual(tally());
  await api.publish(
    ...['0001-01-01T00:00:00Z', '9999-12-31T23:59:59Z'].map((event_ts) => ({ summary: 'Far', event_ts })),
  );
  const { series } = await api.get('/v1/overview');
  expect([series[0].unchecked, series.at(-1).unchecked]).toEqual([1, 1]);
});

it('names a capability that gives no answer', async () => {
  const api = await server.admin.workspace('silent');
  await api.apply({ id: 'read', verification: { after: [{ capability: 'absent', expect: { ok: true } }] } });
  const [{ id, seq }] = await api.publish({ summary: 'Done', control: 'read', entity: 'x' });
  const { unreachable } = await eventually(
    () => api.get('/v1/overview'),
    (overview) => overview.unreachable.length,
  );
  expect(unreachable).toMatchObject([
    { capability: 'absent', claim: id, claims: 1, reason: expect.stringContaining('no such capability') },
  ]);
  expect((await api.get('/v1/overview', { as_of_seq: seq })).unreachable).toEqual([]);
});

it('serves the console under a strict policy, and no file besides its own', async () => {
  const { headers, text } = await server.admin.request('GET', '/');
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|data:/);
  const script = await server.admin.request('GET', /src="\.(\/console\/[^"]+)"/.exec(text)[1]);
  expect([script.status, script.headers.get('content-type')]).toEqual([200, 'text/javascript; charset=utf-8']);
  for (const file of ['none.js', '..%2F..%2Fserver.js'])
    expect((await server.admin.request('GET', `/console/${file}`)).status).toBe(404);
});
