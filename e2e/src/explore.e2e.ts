import { startServer } from './testing/server';
import { startSource } from './testing/source';

let server, source, agent;

beforeAll(async () => {
  source = await startSource(`
    create table orders as select n as id, 'order ' || n as name, 9007199254740992 + n as reference from generate_series(1, 2000) n;
    create function restock(integer) returns integer language sql as 'select 1';
    create function upper(integer) returns integer language sql as 'select 1';
    create table audit (n integer);
    grant insert on audit to shop_reader;
    create function log_read() returns integer language sql as 'insert into audit values (1) returning n';
    create view logged as select log_read();`);
  const sources = {
    shop: { url: source.readerUrl, explore: true },
    closed: { url: source.readerUrl },
    root: { url: source.ownerUrl, explore: true },
  };
  server = await startServer({ config: { sources } });
  agent = await server.admin.as('agent');
});
afterAll(() => Promise.all([server?.stop(), source?.stop()]));

const explore = (sql, name = 'shop') => agent.request('POST', '/v1/explore', { source: name, sql, run: 'r' });

test('the answer is marked exploratory, and the trail has the query without its rows', async () => {
  const sql =
    'select o.name, o.reference, lower(name) like $$%;%$$ as odd from orders o order by id desc limit 1; -- last';
  const { body } = await explore(sql);
  expect(body).toMatchObject({
    exploratory: true,
    columns: ['name', 'reference', 'odd'],
    rows: [{ name: 'order 2000', reference: '9007199254742992', odd: false }],
  });
  const entry = await agent.get(`/v1/events/${body.id}`);
  expect(entry.event).toMatchObject({
    type: 'exploration',
    sql,
    run: 'r',
    row_count: 1,
    requested_by: { publisher: 'agent' },
  });
  expect(JSON.stringify(entry)).not.toContain('order 2000');
  expect((await (await server.admin.as('agent', 'another')).request('GET', `/v1/events/${body.id}`)).status).toBe(403);
});

test('the tables can be discovered, and an empty answer keeps its columns', async () => {
  const { body } = await explore("select column_name from information_schema.columns where table_name = 'audit'");
  expect(body.rows).toEqual([{ column_name: 'n' }]);
  expect((await explore('table audit')).body).toMatchObject({ columns: ['n'], rows: [] });
});

test.each([
  ['opt_in', 403, 'select 1', 'closed'],
  ['opt_in', 403, 'select 1', 'nowhere'],
  ['no_superuser', 403, 'select 1', 'root'],
  ['single_select', 403, 'select 1; delete from orders'],
  ['no_writes', 403, 'with gone as (delete from orders returning *) select * from gone'],
  ['no_locks', 403, 'select * from orders for update'],
  ['function_allow_list', 403, 'select pg_sleep(1)'],
  ['function_allow_list', 403, 'select (1).pg_sleep'],
  ['function_allow_list', 403, 'select n.restock from generate_series(1, 2) n'],
  ['function_allow_list', 403, 'select upper(1)'],
  ['no_system_catalogs', 403, 'select query from pg_stat_activity'],
  ['plan_cost', 413, 'select count(*) from orders a, orders b, orders c'],
  ['max_rows', 413, 'select id from orders'],
  ['max_bytes', 413, "select string_agg(a.name, '') from orders a, generate_series(1, 100)"],
  ['max_length', 413, `select '${'x'.repeat(20_000)}'`],
  ['syntax', 400, 'select 1 as a, 2 as a'],
  ['syntax', 400, 'select \0'],
  ['query_failed', 400, 'select * from logged'],
  ['query_failed', 400, 'select name::integer from orders limit 1'],
])('the rule %s answers %i, and each refusal is in the trail (%#)', async (rule, status, sql, name = 'shop') => {
  const answers = await Promise.all([explore(sql, name), explore(sql, name)]);
  expect(answers.map((answer) => answer.status)).toEqual([status, status]);
  expect(answers[0].body.detail).toContain(`(rule ${rule})`);
  const { items } = await agent.get('/v1/events', { type: 'refusal', order: 'newest', limit: 2 });
  const refusal = { rule: { id: rule }, refused: { type: 'exploration', source: name, sql } };
  expect(items.map(({ event }) => event)).toMatchObject([refusal, refusal]);
  expect(JSON.stringify(items)).not.toContain('order 1');
});

test('an exploration supports no claim, whatever it was made to say', async () => {
  await server.admin.apply({ id: 'sourced', citation: { contains: '{entity}' } });
  const { body } = await explore("select 'order_7 is paid'");
  const [{ id }] = await agent.publish({
    summary: 'Paid.',
    control: 'sourced',
    entity: 'order_7',
    cites: [{ event: body.id }],
  });
  expect(await agent.claimWhen(id, (claim) => claim.settled)).toMatchObject({
    status: 'uncertain',
    missing: ['citation'],
  });
});
