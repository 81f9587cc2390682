import { query } from './stack/tenancy';
import { runCommand } from './testing/command';
import { blockedCard, textOf, writeHistory } from './testing/history';
import { startServer } from './testing/server';

const LEDGER_TABLES = ['entries', 'tree_nodes', 'refs', 'aliases'];
const NEIGHBOUR = {
  bigint: (column) => `${column} + 100000`,
  integer: (column) => `${column} + 1000`,
  'double precision': (column) => `${column} + 1`,
  text: (column) => `${column} || 'x'`,
  bytea: (column) => `sha256(${column})`,
  tsvector: (column) => `${column} || 'x'::tsvector`,
  ARRAY: (column) => `${column} || '{00}'`,
};

let server, admin, size, mine;
const sql = (text) => query(server.databaseUrl, text);
/** As someone who owns the database can. */
const force = (text) => sql(`set session_replication_role = replica; ${text}`).then(() => {});
const audit = async (api = admin) =>
  JSON.parse((await api.request('POST', '/v1/log/audit')).text.trim().split('\n').at(-1)).reports;

beforeAll(async () => {
  server = await startServer();
  admin = await server.admin.workspace('audited');
  await writeHistory(admin);
  size = Number((await textOf(admin, '/v1/log/checkpoint')).split('\n')[1]);
  [mine] = await sql("select id as ws, view from workspaces where name = 'audited'");
});
afterAll(() => server.stop());

/** The audit's report while a table is changed. */
async function auditWith(table, change) {
  await force(`create table saved as table ${table}; ${change}`);
  const [report] = await audit().finally(() =>
    force(`delete from ${table}; insert into ${table} table saved; drop table saved`),
  );
  return report;
}

test('a sound workspace passes, and the audit leaves it as it was', async () => {
  const sound = { workspace: 'audited', entries: size, claims: 9, artifacts: 1, faults: [], skipped: [] };
  expect(await audit()).toMatchObject([sound]);
  expect(await audit(await server.admin.workspace('empty'))).toMatchObject([{ workspace: 'empty', faults: [] }]);
  expect(await audit(server.admin)).toMatchObject([
    sound,
    { workspace: 'default', faults: [] },
    { workspace: 'empty' },
  ]);
});

test.each(LEDGER_TABLES)('%s refuses UPDATE, DELETE and TRUNCATE', async (table) => {
  for (const statement of [`update ${table} set ws = ws`, `delete from ${table}`, `truncate ${table}`])
    await expect(sql(statement)).rejects.toThrow('the ledger is append-only');
});

test.each([
  ['entries', 'ws', 'seq'],
  ['facets', 'ws', 'block * 256'],
  ['tree_nodes', 'ws', 'index << level'],
  ['refs', 'ws', 'seq'],
  ['aliases', 'ws', 'seq'],
  ['keys', 'ws', 'seq'],
  ['questions', 'ws', 'seq'],
  ['claims', 'view', 'null'],
  ['grades', 'view', 'seq'],
  ['links', 'view', 'seq'],
  ['watches', 'view', 'null'],
])('a change to any one column of %s is found, with its seq', async (table, owner, seq) => {
  const columns = await sql(
    `select column_name as name, data_type as type from information_schema.columns where table_schema = 'public' and table_name = '${table}'`,
  );
  expect(columns.length).toBeGreaterThan(2);
  // A worker moves `due_at` as it leases a question, so no entry gives its value.
  for (const { name, type } of columns.filter(({ name }) => name !== 'due_at')) {
    // The last of the keys is not the one that asks for the audit.
    const [row] = await sql(
      `select ctid, ${seq} as at from ${table} where ${owner} = ${mine[owner]} and "${name}" is not null order by 2 desc limit 1`,
    );
    const { faults } = await auditWith(
      table,
      `update ${table} set "${name}" = ${NEIGHBOUR[type](`"${name}"`)} where ctid = '${row.ctid}'`,
    );
    const first = row.at === null ? { message: expect.stringContaining(table) } : { seq: Number(row.at) };
    expect({ name, first: faults[0] }).toMatchObject({ name, first });
  }
});

test('an entry that was rewritten with its id is not what was signed, and gets no receipt', async () => {
  const where = `where ws = ${mine.ws} and seq = 5`;
  const body = `'{"event":{"type":"claim"},"publisher":"admin","role":"admin","workspace":"audited"}'`;
  const { faults, skipped } = await auditWith(
    'entries',
    `update entries set event = '{"type":"claim"}', id = sha256(${body}) ${where}`,
  );
  expect(faults).toEqual([{ part: 'ledger', seq: 5, message: 'the content of seq 5 is not what was signed' }]);
  expect(skipped).toEqual(['views', 'artifacts']);

  const { id } = (await admin.get('/v1/events', { after_seq: 4 })).items[0];
  await force(`update entries set recorded_at = recorded_at + 1 ${where}`);
  const refusal = await admin.request('GET', `/v1/events/${id}/receipt`);
  await force(`update entries set recorded_at = recorded_at - 1 ${where}`);
  expect(refusal.body).toMatchObject({ code: 'damaged' });
});

test('a key that no entry made is found', async () => {
  const { faults } = await auditWith(
    'keys',
    `insert into keys values ('hash', ${mine.ws}, 'key_1', 'mallory', 'admin', 3, 0)`,
  );
  expect(faults).toEqual([
    { part: 'views', seq: 3, message: 'the table keys has a row that the entries do not give at seq 3' },
  ]);
});

test.each([
  ['size', 'size - 1', 'were signed'],
  ['peaks', 'peaks[2:]', 'stored root'],
  ['watermark', '0', 'watermark'],
  ['view', '-7', 'the table claims lacks a row'],
])("a change to a workspace's %s is found", async (column, value, message) => {
  const name = `changed-${column}`;
  const own = await server.admin.workspace(name);
  await own.publish(...blockedCard('a'));
  await textOf(own, '/v1/log/checkpoint');
  // Duplicates add nothing, and their answer shows that the read's tick has passed.
  await own.publish(...blockedCard('a'));
  await force(`update workspaces set ${column} = ${value} where name = '${name}'`);
  expect((await audit(own))[0].faults[0].message).toContain(message);
});

test('a tail that was deleted without a trace in the database is found, and its replacement is never signed', async () => {
  const own = await server.admin.workspace('cut');
  const [{ id, peaks }] = await sql("select id, peaks from workspaces where name = 'cut'");
  await own.publish({ summary: 'Awkward' }, { summary: 'Worse' });
  await textOf(own, '/v1/log/checkpoint');
  await force(`delete from entries where ws = ${id} and seq >= 2; delete from seals where ws = ${id};
    delete from claims where view = (select view from workspaces where id = ${id});
    delete from grades where view = (select view from workspaces where id = ${id});
    update workspaces set size = 2, peaks = '{${peaks}}' where id = ${id}`);
  expect(await runCommand(own, 'audit')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('cut: the first bad seq is 2.'),
  });

  await own.publish({ summary: 'Fine' }, { summary: 'Better' }, { summary: 'Best' });
  expect((await own.request('GET', '/v1/log/checkpoint')).body).toMatchObject({ code: 'damaged' });
});

test('an audit finds nothing wrong with a workspace that is being written and sealed', async () => {
  const own = await server.admin.workspace('busy');
  await writeHistory(own);
  let isAuditing = true;
  const writing = (async () => {
    for (let at = 0; isAuditing; at++)
      await own.get(`/v1/events/${(await own.publish(...blockedCard(`r${at}`)))[0].id}/receipt`);
  })();
  const reports = [...(await audit(own)), ...(await audit(own)), ...(await audit(own))];
  isAuditing = false;
  await writing;
  expect(reports.flatMap(({ faults }) => faults)).toEqual([]);
});
