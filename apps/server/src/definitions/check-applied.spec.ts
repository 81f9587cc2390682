import { definitionRoutes } from '@readback/contracts';
import { appliedIn, checkApplied } from './check-applied';
import { Registry } from './registry';

const HELD = 'select * from a where ingested_at <= :cutoff';
const metric = (fields) => ({ id: 'm', source: 's', unit: 'n', rows: HELD, time: 'at', value: 'count(*)', ...fields });

/** The message of the refusal, or `ok`. */
const check = (body, registry = new Registry()) =>
  checkApplied(appliedIn(definitionRoutes.apply.body.parse(body)), registry).then(
    () => 'ok',
    (error) => error.message,
  );
const checkRows = (rows, fields = {}) => check({ metrics: [metric({ rows, ...fields })] });

test.each([
  `${HELD}; -- done`,
  "select 'é😀 :not', x[1:n], y::text from s.a where (x and :cutoff >= a.ingested_at) and y /* :nor */",
  'select * from a join b on a.id = b.id and b.ingested_at < :cutoff::timestamptz where a.ingested_at <= :cutoff',
  'select * from a x left join b y on y.ingested_at <= :cutoff where x.ingested_at <= :cutoff',
  `with a as (${HELD}), b as (table a) select * from b, generate_series(1, 2)`,
  `${HELD} union all ${HELD}`,
  `select * from (${HELD}) a, lateral (${HELD} limit 1) b where exists (${HELD} limit 1)`,
])('the cutoff holds in %s', async (rows) => {
  expect(await checkRows(rows)).toBe('ok');
});

test.each([
  ['a', 'select * from a'],
  ['a', 'select * from a -- where ingested_at <= :cutoff'],
  ['a', 'select ingested_at <= :cutoff from a'],
  ['a', `${HELD} or true`],
  ['a', 'select * from a where not ingested_at <= :cutoff'],
  ['a', 'select * from a where ingested_at >= :cutoff'],
  ['a', 'select * from a where started_at <= :cutoff'],
  ['a', 'select * from a where ingested_at <= :window_end'],
  ['a', "select * from a where ingested_at <= :cutoff + interval '1 day'"],
  ['a', 'select * from a left join b on a.ingested_at <= :cutoff and b.ingested_at <= :cutoff'],
  ['a', 'select * from a full join b on a.ingested_at <= :cutoff where b.ingested_at <= :cutoff'],
  ['a', `with a as (select * from a) ${HELD}`],
  ['b', 'select * from a, b where a.ingested_at <= :cutoff'],
  ['b', `${HELD} union select * from b`],
  ['b', `${HELD} and id in (select id from b)`],
  ['s.b', `with b as (${HELD}) select * from b, s.b`],
])('the table %s ignores the cutoff in %s', async (table, rows) => {
  expect(await checkRows(rows)).toContain(`metrics[0].rows: ignores the cutoff on ${table}:`);
});

test('a metric names its ingestion time, its reference tables and its sampling', async () => {
  const rows = 'select * from a tablesample system (1) repeatable (1), regions where a.loaded <= :cutoff';
  expect(await checkRows(rows, { ingestion_time: 'loaded', reference_tables: ['regions'], sampling: '1%' })).toBe('ok');
  expect(await checkRows('table regions', { reference_tables: ['regions'] })).toContain('holds no table to :cutoff');
});

test.each([
  [{ rows: `${HELD}; ${HELD}` }, 'rows: only one SELECT'],
  [{ rows: `${HELD} for share` }, 'rows: FOR UPDATE and FOR SHARE'],
  [{ rows: `${HELD} limit 50` }, 'rows: has a LIMIT'],
  [{ rows: `${HELD} and at > now()` }, 'rows: now() would differ'],
  [{ rows: `${HELD} and at > current_date` }, 'rows: current_date would differ'],
  [{ rows: `${HELD} and x = $1` }, 'rows: $1 has no value'],
  [{ rows: 'select * from recent(:cutoff)' }, 'rows: the cutoff cannot be checked inside recent()'],
  [{ rows: `${HELD} and 0 < ${'1+'.repeat(5_000)}1` }, 'rows: the SQL is nested too deeply'],
  [{ rows: 'selec 1' }, 'rows: not valid SQL: syntax error at or near "selec"'],
  [{ time: undefined }, 'rows: must use :window_start and :window_end'],
  [{ value: 'count(*) from b' }, 'value: must be one expression'],
  [{ value: '1) + (2' }, 'value: not valid SQL'],
  [{ value: '(select count(*) from b)' }, 'value: must read no table'],
  [{ id: 'claims-supported' }, 'id: claims-supported is built in'],
])('a faulty metric is refused (%#)', async (fields, message) => {
  expect(await check({ metrics: [metric(fields)] })).toContain(`metrics[0].${message}`);
});

test.each([
  [{ metric: 'none' }, 'metric: there is no metric none'],
  [{ segments: ['claim-agent'] }, 'segments[0]: claim-agent serves only the built-in'],
  [{ counterchecks: [{ metric: 'far', materiality_threshold_pct: 1 }] }, 'counterchecks[0].metric: reads elsewhere'],
  [{ watermarks: { query: 'select * from a' } }, 'watermarks.query: ignores the cutoff'],
  [{ drilldown: { query: 'select * from a' } }, 'drilldown.query: ignores the cutoff'],
  [{ drilldown: { query: `${HELD} and x = :x` } }, 'drilldown.query: uses :x'],
  [{ parameters: { region: 'string' } }, 'parameters.region: is used by no query'],
  [{ parameters: { cutoff: 'timestamp' } }, 'parameters.cutoff: is set by Readback'],
  [{ parameters: { n: { type: 'integer', default: 1.5 } } }, 'parameters.n.default: must be a whole number'],
  [{ time_zone: '+02:00' }, 'time_zone: must be a time zone'],
])('a faulty template is refused (%#)', async (fields, message) => {
  const metrics = [metric({}), metric({ id: 'far', source: 'elsewhere' })];
  expect(await check({ metrics, templates: [{ id: 't', metric: 'm', ...fields }] })).toContain(
    `templates[0].${message}`,
  );
});

test('a new version of a metric may not break a template that is in force', async () => {
  const registry = new Registry();
  expect(await check({ metrics: [metric({})], templates: [{ id: 't', metric: 'm' }] }, registry)).toBe('ok');
  expect(await check({ metrics: [metric({ rows: `${HELD} and x = :x` })] }, registry)).toContain(
    'metrics[0]: would break the template t: metric: uses :x',
  );
});
