import { eventually } from './testing/eventually';
import { startServer } from './testing/server';

const CONTROL = { id: 'paid', action: { name: 'pay', arguments: { order: '{entity}' } }, valid_for: '1h' };
const call = (run, order, ok) => [
  { type: 'action', run, call_id: order, name: 'pay', arguments: { order } },
  { type: 'result', run, call_id: order, ok },
];

let server, admin;
beforeAll(async () => {
  server = await startServer();
  admin = server.admin;
  await admin.apply(CONTROL);
  await admin.publish(
    ...call('a', 'o1', true),
    ...call('b', 'o2', false),
    { summary: 'one', run: 'a', control: 'paid', entity: 'o1', agent: 'x', event_ts: '2026-06-15T23:59:59.9999Z' },
    { summary: 'two', run: 'b', control: 'paid', entity: 'o2', agent: 'y', event_ts: '2026-06-16T01:00:00+02:00' },
    { summary: 'three', run: 'c', control: 'paid', entity: 'o3', agent: 'y', event_ts: '2026-06-16T00:00:00Z' },
    { summary: 'four', scope_key: 'service:checkout', source_type: 'incident' },
  );
});
afterAll(() => server?.stop());

it.each([
  [{}, 'four three two one'],
  [{ order: 'oldest' }, 'one two three four'],
  [{ run: 'b' }, 'two'],
  [{ agent: 'y' }, 'three two'],
  [{ entity: 'o1' }, 'one'],
  [{ control: 'paid' }, 'three two one'],
  [{ status: 'contradicted' }, 'two'],
  [{ status: 'uncertain', agent: 'y' }, 'three'],
  [{ level: 'claimed' }, 'four three'],
  [{ finding: 'no_action' }, 'three'],
  [{ scope_key: 'service:checkout' }, 'four'],
  [{ source_type: 'incident' }, 'four'],
  [{ from: '2026-06-15', to: '2026-06-15' }, 'two one'],
  [{ from: '2026-06-16T00:00:00Z' }, 'four three'],
  [{ run: "'; drop table claims; --" }, ''],
  [{ as_of: '2020-01-01' }, ''],
])('filters claims by %j', async (query, summaries) => {
  expect((await admin.all('/v1/claims', { ...query, limit: 1 })).map(({ summary }) => summary).join(' ')).toBe(
    summaries,
  );
});

it.each([
  [{ stauts: 'supported' }, /^stauts: unknown/],
  [{ limit: 1001 }, /^limit/],
  [{ as_of: '2026-06-15T10:00:00' }, /^as_of: .*zone/],
  [{ as_of: '2026-06-15', as_of_seq: 1 }, /not both/],
  [{ cursor: 'x' }, /^cursor/],
])('refuses the query %j', async (query, message) => {
  expect((await admin.request('GET', `/v1/claims?${new URLSearchParams(query)}`)).body).toMatchObject({
    status: 400,
    detail: expect.stringMatching(message),
  });
});

it('ranks a search, stems its words and pages through it', async () => {
  const tenant = await admin.workspace('search');
  const summaries = [
    'Pool exhausted: the pool was too small for pooling.',
    'We resized one pool among many other unrelated things that day.',
    'Nothing of interest.',
  ];
  await tenant.publish(...summaries.map((summary) => ({ summary })));
  expect((await tenant.all('/v1/claims', { q: 'pools', limit: 1 })).map(({ summary }) => summary)).toEqual(
    summaries.slice(0, 2),
  );
  expect(await tenant.all('/v1/claims', { q: "\0 ' & | !( :*" })).toEqual([]);
  expect(await tenant.all('/v1/claims', { q: `${'- -'.repeat(40)} interest` })).toHaveLength(1);
});

it('answers as of any moment, and an answer up to the watermark never changes', async () => {
  const tenant = await admin.workspace('time');
  await tenant.apply(CONTROL);
  const [action, result] = call('r', 'o', true);
  const seen = [];
  let id;
  for (const item of [{ summary: 'Paid', run: 'r', control: 'paid', entity: 'o' }, action, result]) {
    const [accepted] = await tenant.publish(item);
    id ??= accepted.id;
    const { recorded_at } = await tenant.get(`/v1/events/${accepted.id}`);
    const { watermark, ...answer } = await eventually(
      () => tenant.get('/v1/claims', { as_of: recorded_at }),
      ({ watermark }) => watermark >= recorded_at,
    );
    seen.push({ recorded_at, seq: accepted.seq, answer });
  }
  expect(seen.map(({ answer }) => answer.items[0].level)).toEqual(['claimed', 'observed', 'confirmed']);
  for (const { recorded_at, seq, answer } of seen) {
    expect(await tenant.get('/v1/claims', { as_of: recorded_at })).toMatchObject(answer);
    expect(await tenant.get('/v1/claims', { as_of_seq: seq, status: answer.items[0].status })).toMatchObject(answer);
    expect((await tenant.all('/v1/events', { as_of_seq: seq })).at(-1).seq).toBe(seq);
  }
  expect(await tenant.all('/v1/claims', { status: 'uncertain' })).toEqual([]);
  expect(await tenant.all(`/v1/claims/${id}/history`, { limit: 2 })).toEqual(seen.map(({ answer }) => answer.items[0]));
  expect((await tenant.request('GET', `/v1/claims/${id}?as_of_seq=${seen[0].seq - 1}`)).status).toBe(404);
  const inTwoHours = new Date(Date.now() + 7_200_000).toISOString();
  expect([
    (await tenant.get(`/v1/claims/${id}`)).stale,
    (await tenant.get(`/v1/claims/${id}`, { as_of: inTwoHours })).stale,
  ]).toEqual([false, true]);
});

it('keeps the pages of a list to the moment of the first', async () => {
  const tenant = await admin.workspace('pages');
  await tenant.apply(CONTROL);
  await tenant.publish(...['o1', 'o2'].map((entity) => ({ summary: entity, run: 'r', control: 'paid', entity })));
  const first = await tenant.get('/v1/claims', { status: 'uncertain', limit: 1 });
  await tenant.publish(...call('r', 'o1', true), { summary: 'Later' });
  expect(await tenant.get('/v1/claims', { status: 'uncertain', limit: 1, cursor: first.next })).toMatchObject({
    items: [{ summary: 'o1', status: 'uncertain' }],
    next: null,
    as_of_seq: first.as_of_seq,
  });
});

it('holds an answer until the claim settles', async () => {
  const tenant = await admin.workspace('wait');
  await tenant.apply(CONTROL);
  const [action, result] = call('r', 'o', true);
  const [, { id }] = await tenant.publish(action, { summary: 'Paid', run: 'r', control: 'paid', entity: 'o' });
  expect(await tenant.get(`/v1/claims/${id}`, { wait: '50ms' })).toMatchObject({ settled: false, status: 'uncertain' });
  const [claim] = await Promise.all([tenant.get(`/v1/claims/${id}`, { wait: '60s' }), tenant.publish(result)]);
  expect(claim).toMatchObject({ settled: true, status: 'supported' });
});

it('reports a run with its decisions and what could not be bound', async () => {
  const tenant = await admin.workspace('runs');
  const run = 'a/b ?#%é';
  const [, , , orphan, ack] = await tenant.publish(
    ...call(run, 'o', true),
    { type: 'decision', run, summary: 'Held the refund', outcome: 'held', rule: { id: 'limit', version: 2 } },
    { type: 'result', run, call_id: 'orphan', ok: true },
    { type: 'ack', run, provider: 'mailer', provider_id: 'm1', ok: true },
    { summary: 'Done', run, cites: [{ event: 'f'.repeat(64) }] },
    { summary: 'Outside any run', control: 'paid' },
    { type: 'run_end', run: 'second' },
  );
  expect(await tenant.get(`/v1/runs/${encodeURIComponent(run)}`)).toMatchObject({
    run,
    ended: false,
    claims: [{ summary: 'Done' }],
    decisions: [{ event: { outcome: 'held' } }],
    unbound: [{ id: orphan.id }, { id: ack.id }],
    counts: { events: 6, claims: 1, unchecked: 1, untraceable: 1, unsupported_citation: 0, unbound: 2, decisions: 1 },
    truncated: false,
  });
  expect((await tenant.all('/v1/runs', { limit: 1 })).map((item) => [item.run, item.counts.claims])).toEqual([
    ['second', 0],
    [run, 1],
  ]);
  expect(await tenant.all('/v1/events', { provider_id: 'm1' })).toMatchObject([{ id: ack.id }]);
});
