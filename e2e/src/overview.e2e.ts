import fc from 'fast-check';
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
      tally({ unchecked: 2 }),
      { name: 'alpha', ...tally({ supported: 1, uncertain: 1 }) },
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

describe('over many stretches of a ledger, with regrades and corrections between them', () => {
  const [ROUNDS, CLAIMS, TURNS] = [6, 400, 2_400];
  const seqs: number[] = [];
  let api;
  const listed = async (query) =>
    (await api.all('/v1/claims', { ...query, superseded: true, limit: 1000 })).filter(
      ({ status, superseded_by }) => status === 'contradicted' || superseded_by.length === 0,
    );
  const tallyOf = (claims) => claims.reduce((sum, { status }) => ({ ...sum, [status]: sum[status] + 1 }), tally());

  beforeAll(async () => {
    api = await server.admin.workspace('long');
    await api.apply(SEND);
    const draws = fc.sample(fc.noBias(fc.nat()), { seed: 1, numRuns: 20_000 });
    const pick = (values) => values[draws.pop()! % values.length];
    const made: { id: string; run: string }[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const claims = Array.from({ length: CLAIMS }, (_, n) => ({
        summary: pick(['Sent', 'Sent twice', 'Lost']),
        run: `${round}-${n}`,
        control: pick(['send', 'send', 'unknown', undefined]),
        agent: round === 0 && n < 5 ? 'rare' : n % 10 === 1 ? 'beta' : 'alpha',
        event_ts: ago((ROUNDS - 1 - round) * pick([9, 10, 11]) + 0.01),
        supersedes: round > 0 && n % 10 === 0 ? pick(made).id : undefined,
      }));
      made.push(...(await api.publish(...claims)).map(({ id }, n) => ({ id, run: claims[n].run })));
      const evidence = Array.from({ length: 100 }, () => pick(made).run).flatMap((run) =>
        pick([call(run), call(run).slice(0, 1), [{ type: 'run_end', run }]]),
      );
      const turn = { type: 'turn', run: 'talk', role: 'user', text: `${round}` };
      const turns = Array.from({ length: TURNS }, (_, n) => ({ ...turn, turn: n }));
      seqs.push((await api.publish(...evidence, ...turns)).at(-1).seq);
    }
  }, 300_000);

  it('counts what the list holds, at any moment and for any period', async () => {
    const moments = [{}, { as_of_seq: seqs[2] }, { as_of_seq: 16_383 }];
    for (const moment of moments) {
      const claims = await listed(moment);
      for (const period of [{ last: '20h' }, {}, { last: '1h' }]) {
        const {
          from = '',
          counts,
          overdue,
          series,
          step_ms,
          agents,
          findings,
        } = await api.get('/v1/overview', { ...moment, ...period });
        const inPeriod = claims.filter(({ event_ts }) => event_ts >= from);
        expect(counts).toEqual(tallyOf(inPeriod));
        expect(overdue.count).toBe(tallyOf(inPeriod.filter(({ event_ts }) => event_ts <= overdue.before)).uncertain);
        for (const { start, ...bucket } of series) {
          const within = ({ event_ts }) => Math.floor((Date.parse(event_ts) - Date.parse(start)) / step_ms) === 0;
          expect(bucket).toEqual(tallyOf(inPeriod.filter(within)));
        }
        expect(agents.total).toBe(new Set(inPeriod.map(({ agent }) => agent)).size);
        for (const { name, ...group } of agents.items)
          expect(group).toEqual(tallyOf(inPeriod.filter(({ agent }) => agent === name)));
        expect(findings).toEqual(counts.contradicted > 0 ? [{ code: 'no_action', count: counts.contradicted }] : []);
      }
    }
  });

  it('lists under each filter, rare or common, what the whole list holds', async () => {
    const [from, to] = [ago(35), ago(15)];
    const inPeriod = ({ event_ts }) => event_ts >= from && event_ts <= to;
    const has = (finding) => (claim) => claim.findings.some(({ code }) => code === finding);
    const cases = [
      ...['no_action', 'awaiting_result', 'reversed'].map((finding) => [{ finding }, has(finding)]),
      ...['rare', 'alpha'].flatMap((agent) => [
        [{ agent, status: 'uncertain' }, (claim) => claim.agent === agent && claim.status === 'uncertain'],
        [{ agent, q: 'sent -twice' }, (claim) => claim.agent === agent && claim.summary === 'Sent'],
      ]),
      [{ q: '-sent' }, ({ summary }) => summary === 'Lost'],
      [{ q: 'the' }, () => false],
      [{ from, to }, inPeriod],
      [{ from, to, order: 'oldest' }, inPeriod],
      [{ from, to, finding: 'no_action' }, (claim) => inPeriod(claim) && has('no_action')(claim)],
    ];
    for (const moment of [{}, { as_of_seq: seqs[2] }]) {
      const all = (query) => api.all('/v1/claims', { ...moment, superseded: true, limit: 300, ...query });
      const claims = await all({ limit: 1000 });
      for (const [query, fits] of cases) {
        const expected = claims.filter(fits).map(({ seq }) => seq);
        const found = (await all(query)).map(({ seq }) => seq);
        expect([query, query.order ? found.reverse() : found]).toEqual([query, expected]);
      }
    }
  });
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
