import getPort from 'get-port';
import { runCommand } from './testing/command';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';
import { startSource } from './testing/source';

const WINDOW = { window_start: '2026-03-30T08:00:00Z', window_end: '2026-03-30T09:00:00Z' };
let server, source, admin, agent;
let tables = 0;

beforeAll(async () => {
  source = await startSource('');
  const sources = {
    shop: { url: source.readerUrl },
    away: { url: `postgres://someone:hunter2@127.0.0.1:${await getPort()}/shop` },
  };
  server = await startServer({ config: { sources } });
  [admin, agent] = [server.admin, await server.admin.as('agent')];
});
afterAll(() => Promise.all([server?.stop(), source?.stop()]));

/** A table of visits, and a template over it. Today 1 of 4 bought; the two days before, 2 of 4 and 3 of 4. */
async function shop({ metric = {}, template = {} } = {}) {
  const id = `visits_${tables++}`;
  await source.owner.query(`create table ${id} as
    select at, at + interval '1 second' as ingested_at, region, n <= bought as bought, 10.0::float8 * n as total
    from (values (0, 1), (1, 2), (2, 3)) days (day, bought), (values (1, 'eu'), (2, 'eu'), (3, 'us'), (4, 'us')) v (n, region),
      lateral (select timestamptz '${WINDOW.window_start}' - day * interval '24 hours' + (n - 1) * interval '1 minute' as at) t`);
  const rows = `select * from ${id} where ingested_at <= :cutoff and (:region is null or region = :region)`;
  const common = { source: 'shop', rows, time: 'at' };
  const definitions = {
    metrics: [
      {
        id,
        ...common,
        unit: 'percent',
        numerator: 'count(*) filter (where bought)',
        denominator: 'count(*)',
        ...metric,
      },
      { id: `${id}-total`, ...common, unit: 'USD', value: 'avg(total)', source: metric.source ?? 'shop' },
    ],
    segments: [{ id: 'region', by: 'region' }],
    templates: [
      {
        id,
        metric: id,
        parameters: { region: { type: 'string', optional: true } },
        baseline: { every: '1d', periods: 2 },
        segments: ['region'],
        counterchecks: [{ metric: `${id}-total`, materiality_threshold_pct: 1 }],
        watermarks: {
          query: `select region as name, max(at) as watermark from ${id} where ingested_at <= :cutoff group by 1`,
          expect: ['asia'],
          max_lag: '57m',
          silent_after: '2h',
        },
        drilldown: { query: `${rows} and at >= :window_start order by at`, limit: 1 },
        ...template,
      },
    ],
  };
  await admin.ok('POST', '/v1/definitions', definitions);
  const body = (parameters = {}) => ({
    template: id,
    parameters: { ...WINDOW, ...parameters },
    data_cutoff: WINDOW.window_end,
  });
  return {
    id,
    definitions,
    body,
    measure: (parameters) => agent.ok('POST', '/v1/packets', body(parameters)),
    change: (sql) => source.owner.query(sql.replace('TABLE', id)),
  };
}

const rerun = ({ id }) => agent.ok('POST', `/v1/packets/${id}/rerun`);
const lastRefusal = async () =>
  (await agent.get('/v1/events', { type: 'refusal', order: 'newest', limit: 1 })).items[0].event;

test('a packet holds the measurement, how it was made and what it lacks', async () => {
  const { id, measure } = await shop();
  const packet = await measure();
  expect(packet).toMatchObject({
    observation: {
      metric: id,
      unit: 'percent',
      current_value: 25,
      baseline_value: 62.5,
      change: { relative_pct: -60, absolute_percentage_points: -37.5 },
    },
    baseline_definition: { windows: [{ start: '2026-03-29T08:00:00.000Z', value: 50 }, { value: 75 }] },
    scope: { source: 'shop', filters: { region: null } },
    data_cutoff: '2026-03-30T09:00:00.000Z',
    ingest_watermarks: [
      { name: 'asia', watermark: null },
      { name: 'eu', lag_seconds: 3540 },
      { name: 'us', lag_seconds: 3420 },
    ],
    known_gaps: [
      { kind: 'silent', name: 'asia' },
      { kind: 'lagging', name: 'eu', affects_window: true },
    ],
    coverage: { population: 4, baseline_population: 8, sampling_policy: 'none' },
    calculation: { approximate: false, numerator: 1, denominator: 4 },
    segment_breakdown: [
      { segment: 'region', value: 'us', current_value: 0, baseline_value: 25 },
      { segment: 'region', value: 'eu', current_value: 50, baseline_value: 100 },
    ],
    counterchecks: [{ current_value: 25, result: 'within_baseline', change: { absolute_percentage_points: null } }],
    drilldown_examples: { illustrative: true, rows: [{ region: 'eu', total: 10 }] },
    requested_by: { publisher: 'agent', role: 'agent' },
  });

  const other = await admin.as('agent', 'another');
  expect(await other.get(`/v1/packets/${packet.id}`)).toMatchObject(packet);
  expect(await other.get(`/v1/events/${packet.id}`)).toMatchObject({
    seq: packet.seq,
    role: 'platform',
    authority: 'observed',
  });
  expect((await other.get(packet.metric_definition.registry_uri)).definition).toEqual(
    packet.definitions.metrics[0].definition,
  );
  expect((await other.get(packet.query.registry_uri)).definition).toEqual(packet.definitions.template.definition);
  expect((await other.request('GET', `/v1/packets/${packet.id}?as_of_seq=${packet.seq - 1}`)).status).toBe(404);
  expect((await measure()).query.query_id).toBe(packet.query.query_id);
  expect((await measure({ region: 'eu' })).query.query_id).not.toBe(packet.query.query_id);
  expect(await other.all('/v1/packets', { template: id, limit: 2 })).toHaveLength(3);
});

test('a parameter is a value and never SQL, and no data is null', async () => {
  const { measure } = await shop();
  const { observation, counterchecks, coverage } = await measure({ region: "eu' or true --" });
  expect(observation).toMatchObject({ current_value: null, baseline_value: null, change: { relative_pct: null } });
  expect([counterchecks[0].result, coverage.population]).toEqual([null, 0]);
  expect((await measure({ region: 'eu' })).observation.current_value).toBe(50);
});

test('a rerun ignores late rows and newer definitions, and tells of a changed row', async () => {
  const { definitions, measure, change } = await shop();
  const packet = await measure();
  await change(`insert into TABLE values ('2026-03-30T08:30Z', now(), 'asia', true, 99)`);
  definitions.metrics[0].numerator = 'count(*)';
  await admin.ok('POST', '/v1/definitions', definitions);
  expect(await rerun(packet)).toMatchObject({ packet: packet.id, reproduced: true, differences: [] });
  expect(await measure()).toMatchObject({ metric_definition: { version: 2 }, observation: { current_value: 100 } });

  await change(`update TABLE set bought = true where at = '2026-03-30T08:03Z'`);
  const { reproduced, differences } = await rerun(packet);
  expect(reproduced).toBe(false);
  expect(differences).toContainEqual({ path: 'observation.current_value', original: 25, rerun: 50 });
  expect(differences).toContainEqual({ path: 'segment_breakdown[region="us"].current_value', original: 0, rerun: 50 });
  expect((await agent.all(`/v1/packets/${packet.id}/reruns`, { limit: 1 })).map((it) => it.reproduced)).toEqual([
    false,
    true,
  ]);
});

test('a rerun misses no cent of an exact sum, and allows for the rounding of a floating one', async () => {
  const summing = (value) =>
    shop({ metric: { numerator: undefined, denominator: undefined, value }, template: { counterchecks: [] } });
  for (const [value, reproduced] of [
    ['sum(total::numeric) + 1e10', false],
    ['sum(total) + 1e10', true],
  ]) {
    const { measure, change } = await summing(value);
    const packet = await measure();
    await change("update TABLE set total = total + 0.01 where at = '2026-03-30T08:03Z'");
    expect([packet.calculation.floating_point, (await rerun(packet)).reproduced]).toEqual([reproduced, reproduced]);
  }
});

test('by default the cutoff leaves rows the time to commit', async () => {
  const { body } = await shop();
  const { as_of, data_cutoff } = await agent.ok('POST', '/v1/packets', { ...body(), data_cutoff: undefined });
  expect(Date.parse(as_of) - Date.parse(data_cutoff)).toBe(5_000);
});

test('the baseline keeps the local time of day across a change of the clocks', async () => {
  const { measure } = await shop({ template: { time_zone: 'Europe/Paris' } });
  const { baseline_definition, known_gaps } = await measure();
  expect(baseline_definition.windows.map(({ start }) => start)).toEqual([
    '2026-03-29T08:00:00.000Z',
    '2026-03-28T09:00:00.000Z',
  ]);
  expect(known_gaps.at(-1).kind).toBe('baseline_incomplete');
});

test('every query reads one snapshot', async () => {
  const numerator = 'count(*) filter (where bought) + length(pg_advisory_xact_lock_shared(7)::text)';
  const { measure, change } = await shop({ metric: { numerator } });
  await change('select pg_advisory_lock(7)');
  const measuring = measure();
  await eventually(
    () => change('select from pg_locks where not granted'),
    ({ rowCount }) => rowCount > 0,
  );
  await change('delete from TABLE');
  await change('select pg_advisory_unlock(7)');
  expect(await measuring).toMatchObject({
    counterchecks: [{ population: 4 }],
    drilldown_examples: { rows: [{ total: 10 }] },
  });
});

test.each([
  ['unknown_template', 404, {}, { template: 'nothing' }],
  ['invalid_request', 400, {}, { parameters: { ...WINDOW, colour: 'red' } }],
  ['window', 400, {}, { parameters: { ...WINDOW, window_end: WINDOW.window_start } }],
  ['window', 400, {}, { parameters: { ...WINDOW, window_start: '2026-03-20T00:00:00Z' } }],
  ['cutoff', 400, {}, { data_cutoff: '2999-01-01T00:00:00Z' }],
  ['max_rows', 413, { template: { max_rows: 5 } }],
  ['timeout', 413, { metric: { numerator: 'length(pg_sleep(60)::text)' }, template: { timeout: '200ms' } }],
  ['query_failed', 400, { metric: { numerator: 'count(lo_creat(-1))' } }],
  ['query_failed', 400, { metric: { numerator: "sum(('hunter2' || region)::integer)" } }],
  ['source_unavailable', 503, { metric: { source: 'away' } }],
])(
  'a request against the rule %s answers %i, and is in the trail without any secret',
  async (rule, status, setup, request = {}) => {
    const { body } = await shop(setup);
    const answer = await agent.request('POST', '/v1/packets', { ...body(), ...request });
    const refusal = await lastRefusal();
    expect([answer.status, refusal.rule.id, refusal.refused]).toEqual([
      status,
      rule,
      { type: 'packet', ...body(), ...request },
    ]);
    expect(answer.text + JSON.stringify(refusal) + server.output()).not.toMatch(/hunter2|someone/);
  },
);

test('sources and packets belong to one workspace, and no key can forge a packet', async () => {
  const { definitions, body, measure } = await shop();
  const packet = await measure();
  const stranger = await admin.workspace('stranger');
  expect((await stranger.ok('POST', '/v1/definitions', definitions)).warnings[0]).toContain('has no source shop');
  expect((await stranger.request('POST', '/v1/packets', body())).body.detail).toContain('no source shop');
  expect((await stranger.request('POST', `/v1/packets/${packet.id}/rerun`)).status).toBe(404);
  expect((await admin.ok('POST', '/v1/evidence', { type: 'packet', ...packet })).rejected[0].code).toBe('forbidden');

  const reader = await admin.as('reader');
  expect((await reader.request('POST', '/v1/packets', body())).status).toBe(403);
  expect((await reader.ok('POST', `/v1/packets/${packet.id}/rerun`)).reproduced).toBe(true);
});

test('fifty packets at once all succeed, and ingest goes on while they wait', async () => {
  const { measure, change } = await shop({
    metric: { denominator: 'count(*) + length(pg_advisory_xact_lock_shared(8)::text)' },
  });
  await change('select pg_advisory_lock(8)');
  const measuring = Promise.all(Array.from({ length: 50 }, () => measure()));
  const waiting = async () => (await change('select from pg_locks where not granted')).rowCount;
  await eventually(waiting, (count) => count >= 4);
  await admin.publish({ summary: 'Published while fifty packets wait.' });
  expect(await waiting()).toBe(4);
  await change('select pg_advisory_unlock(8)');
  const packets = await measuring;
  expect(new Set(packets.map(({ id }) => id)).size).toBe(50);
  expect(new Set(packets.map(({ observation }) => observation.current_value))).toEqual(new Set([25]));
});

test('a claim takes its status from the gate over the packets that it cites', async () => {
  const { id, measure } = await shop();
  await admin.apply({
    id,
    citation: { packet: { template: id, assert: 'packet.observation.change.relative_pct < -55' } },
  });
  const [fell, less, empty] = await Promise.all([measure(), measure({ region: 'eu' }), measure({ region: 'none' })]);
  const statusOn = async (...packets) => {
    const [claim] = await agent.publish({
      summary: 'It fell.',
      control: id,
      cites: packets.map((it) => ({ event: it.id })),
    });
    return (await agent.get(`/v1/claims/${claim.id}`)).status;
  };
  expect([await statusOn(fell), await statusOn(fell, less), await statusOn(fell, empty)]).toEqual([
    'supported',
    'contradicted',
    'uncertain',
  ]);
});

test('claim-outcomes needs no set-up, and reproduces after grades change', async () => {
  const team = await admin.workspace('outcomes');
  await team.apply({ id: 'refund', action: { name: 'refund' } });
  const done = (run) => [
    { type: 'action', run, call_id: 'c', name: 'refund' },
    { type: 'result', run, call_id: 'c', ok: true },
  ];
  const claim = (run, agent, control = 'refund', event_ts = WINDOW.window_start) => ({
    summary: 'Done.',
    run,
    agent,
    control,
    event_ts,
  });
  await team.publish(
    ...['a', 'b', 'old'].flatMap(done),
    ...[
      claim('a', 'ann'),
      claim('b', 'bob \ud800'),
      claim('c', 'bob \ud800'),
      claim('d'),
      { type: 'run_end', run: 'd' },
    ],
    ...[claim('e', 'ann', null), claim('f', 'ann', 'unknown'), claim('g', 'ann', 'refund', WINDOW.window_end)],
    claim('old', 'ann', 'refund', '2026-03-30T07:30:00Z'),
  );
  const measure = (parameters = WINDOW) => team.ok('POST', '/v1/packets', { template: 'claim-outcomes', parameters });
  const packet = await measure();
  expect(packet).toMatchObject({
    observation: { unit: 'percent', current_value: 50, baseline_value: 100, population: 4 },
    counterchecks: [
      { metric: 'claims-contradicted', current_value: 25, result: 'above_baseline', change: { relative_pct: null } },
    ],
    known_gaps: [],
    data_cutoff_seq: packet.seq - 1,
    drilldown_examples: { rows: [{ status: 'contradicted' }, { status: 'uncertain' }] },
  });
  expect(packet.segment_breakdown.map(({ segment, value, current_value }) => [segment, value, current_value])).toEqual([
    ['agent', 'ann', 100],
    ['agent', 'bob \ud800', 50],
    ['agent', null, 0],
    ['control', 'refund', 50],
  ]);
  expect((await team.get(packet.query.registry_uri)).definition.id).toBe('claim-outcomes');

  await team.publish(...done('c'), claim('late', 'cat'));
  expect((await team.ok('POST', `/v1/packets/${packet.id}/rerun`)).reproduced).toBe(true);
  expect((await measure()).observation.current_value).toBe(60);
  const always = await measure({ window_start: '1970-01-01T00:00:00Z', window_end: '9999-01-01T00:00:00Z' });
  expect(always).toMatchObject({
    observation: { population: 7, baseline_value: null },
    known_gaps: [{ kind: 'window_open' }],
  });
});

test('the command measures, and its exit code says whether a rerun reproduces', async () => {
  const packet = (...args) => runCommand(agent, 'packet', ...args);
  const { id, change } = await shop();
  const { stdout } = await packet(id, 'region=eu', ...Object.entries(WINDOW).map((pair) => pair.join('=')));
  expect(stdout).toContain(`${id}: 100% to 50% (-50.0%) over 2 rows`);
  await change('update TABLE set bought = true');
  const again = await packet('rerun', /^Packet +(\w+)/m.exec(stdout)[1]);
  expect([again.code, again.stdout]).toEqual([1, expect.stringMatching(/observation.current_value +50 +100/)]);
});

test('an agent lists templates and measures over MCP', async () => {
  const call = async (name, input) => {
    const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
    return (await agent.request('POST', '/mcp', message, { accept: 'application/json, text/event-stream' })).body
      .result;
  };
  const { id, body } = await shop();
  const { items } = (await call('metric_list', {})).structuredContent;
  expect([items[0].id, items.at(-1).id, Object.keys(items.at(-1).parameters).sort()]).toEqual([
    'claim-outcomes',
    id,
    ['region', 'window_end', 'window_start'],
  ]);
  expect(await agent.all('/v1/templates', { limit: 1 })).toEqual(items);
  expect((await call('measure', body())).structuredContent.observation.current_value).toBe(25);
  expect(await call('measure', { template: id })).toMatchObject({
    isError: true,
    structuredContent: { message: expect.stringContaining('parameters.window_start: required') },
  });
});
