import { admit } from './admit';

test.each([
  "select extract(epoch from at), at at time zone 'UTC', trim(name), substring(name from 2), current_date from t",
  "select count(*) filter (where a like 'x!%' escape '!'), coalesce(max(b), 0) from t group by rollup (c)",
  'with recursive r (n) as (values (1) union all select n + 1 from r where n < 9) select rank() over (order by n) from r',
  "select case when a is null then j ->> 'k' end, a in (1, 2), a = any (array[1]), a between 1 and 2, x[1:2] from t",
  'select pg_catalog.lower(a) from t tablesample system (1) join u using (id) where exists (select from v)',
])('%s is admitted', async (sql) => {
  expect((await admit(sql)).text).toBe(sql);
});

test.each([
  ['syntax', ''],
  ['syntax', '; -- nothing'],
  ['syntax', 'select :a'],
  ['syntax', "select '\ud800'"],
  ['syntax', 'select 1) a, (select 2'],
  ['single_select', 'delete from t'],
  ['single_select', 'explain analyze select 1'],
  ['single_select', 'set role postgres'],
  ['no_writes', 'select * into u from t'],
  ['no_writes', 'select * from (with u as (update t set a = 1 returning a) select * from u) x'],
  ['no_locks', 'select 1 union (select a from t for key share)'],
  ['function_allow_list', "select 1 from t order by nextval('s')"],
  ['function_allow_list', "select * from set_config('a.b', 'c', false)"],
  ['function_allow_list', 'select sum(a) over (order by U&"pg\\005fsleep"(1)) from t'],
  ['function_allow_list', 'select public.lower(a) from t'],
  ['function_allow_list', 'select 1 operator(public.+) 1'],
  ['function_allow_list', 'select session_user'],
  ['function_allow_list', "select xmlparse(content '<a/>')"],
  ['no_system_catalogs', 'table pg_catalog.pg_settings'],
  ['no_system_catalogs', 'table information_schema.user_mapping_options'],
])('the rule %s refuses %j', async (rule, sql) => {
  await expect(admit(sql)).rejects.toMatchObject({ rule });
});
