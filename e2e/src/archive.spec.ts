import { readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { query } from './stack/tenancy';
import { runCommand, runOffline } from './testing/command';
import { eventually } from './testing/eventually';
import { textOf, writeHistory } from './testing/history';
import { startServer } from './testing/server';

let server, admin, history;
beforeAll(async () => {
  server = await startServer();
  admin = server.admin;
  history = await writeHistory(admin);
});
afterAll(() => server.stop());

const inData = (...path) => join(server.data, ...path);
const inArchive = (...path) => inData('objects/default/log/000000000', ...path);
const files = async (ending) =>
  (await readdir(inArchive()).catch(() => [])).filter((name) => name.endsWith(ending)).sort();
const lastSeal = async () => {
  const name = (await files('.json')).at(-1);
  return name && JSON.parse(await readFile(inArchive(name), 'utf8')).seal;
};
const offline = (command, env = {}) => runOffline(env, ...command.split(' '), '--data', server.data);
const failure = (message) => ({ code: 2, stderr: expect.stringContaining(message) });
const faults = async () => JSON.parse((await runCommand(server, 'audit', '--json')).stdout).workspaces[0].faults;

async function whileSpoilt(path, spoil, work) {
  const bytes = await readFile(path);
  await (spoil ? writeFile(path, spoil(bytes)) : rm(path));
  return work().finally(() => writeFile(path, bytes));
}

test('the server seals without being asked', async () => {
  const [{ seq }] = await admin.publish({ summary: 'Unasked' });
  expect(await eventually(lastSeal, (seal) => seal?.size > seq)).toMatchObject({ size: seq + 1, aliases: 4 });
  await admin.publish({ summary: 'For a second seal' });
  await textOf(admin, '/v1/log/checkpoint');
});

test.each([
  ['.bodies.br', (bytes) => bytes.subarray(1), 'does not match its hash'],
  ['.leaves.br', undefined, 'is missing'],
  ['.json', (bytes) => String(bytes).replace('"watermark":1', '"watermark":2'), 'was changed'],
  ['.json', undefined, 'seal 0 of default is missing'],
])('an audit finds a spoilt %s of the archive', async (ending, spoil, message) => {
  const found = await whileSpoilt(inArchive((await files(ending))[0]), spoil, faults);
  expect(found).toEqual([{ part: 'archive', seq: 0, message: expect.stringContaining(message) }]);
});

test('an audit finds a changed artifact', async () => {
  const { sha256, seq } = history.artifact;
  const found = await whileSpoilt(inData('objects/default/artifacts', sha256), () => '{"tests":"failed"}', faults);
  expect(found).toEqual([{ part: 'artifacts', seq, message: expect.stringContaining('does not match its hash') }]);
});

test('nothing is signed while the archive cannot be written, and publishing goes on', async () => {
  await rename(inData('objects/.drafts'), inData('drafts'));
  await writeFile(inData('objects/.drafts'), '');
  const [{ id }] = await admin.publish({ summary: 'During an outage' });
  const during = await admin.request('GET', `/v1/events/${id}/receipt`);
  await rm(inData('objects/.drafts'));
  expect(during.body).toMatchObject({ code: 'unavailable', retryable: true });
  expect(await admin.get(`/v1/events/${id}/receipt`)).toHaveProperty('checkpoint');
});

test('a seal that the database never heard of is taken up, and a lost archive is written again', async () => {
  const { number, checkpoint } = await lastSeal();
  await query(server.databaseUrl, 'delete from seals');
  expect(await textOf(admin, '/v1/log/checkpoint')).toBe(checkpoint);
  expect((await lastSeal()).number).toBe(number);

  await rm(inArchive(), { recursive: true });
  expect(await faults()).toEqual([{ part: 'archive', message: expect.stringContaining(`lacks seal ${number}`) }]);
  await admin.publish({ summary: 'After the loss' });
  await textOf(admin, '/v1/log/checkpoint');
  expect(await lastSeal()).toMatchObject({ number: 0, aliases: 4 });
  expect(await faults()).toEqual([]);
});

test('a clean stop seals all, and a restore refuses what would lose or fork it, and resumes', async () => {
  const [{ id, seq }] = await admin.publish(
    { summary: 'Last words', metadata: { text: 'x'.repeat(600_000) } },
    { summary: 'And more', metadata: { text: 'x'.repeat(600_000) } },
  );
  await textOf(admin, '/v1/log/checkpoint');
  await admin.publish({ summary: 'Just before the stop' });

  await server.restart('SIGINT', async () => {
    expect((await lastSeal()).size).toBe(seq + 3);
    expect(await offline('restore')).toMatchObject(failure('never overwrites'));
    await rm(inData('postgres'), { recursive: true });
    expect(await offline('restore', { READBACK_SECRET: 'not the right secret' })).toMatchObject(
      failure('another READBACK_SECRET'),
    );

    const broken = await whileSpoilt(inArchive((await files('.bodies.br')).at(-1)), undefined, () =>
      offline('restore'),
    );
    expect(broken).toMatchObject(failure('bodies.br is missing'));
    expect(await offline('serve --port 0')).toMatchObject(failure('a restore of this database has not finished'));
    const { workspaces } = JSON.parse((await offline('restore --json')).stdout);
    expect(workspaces).toMatchObject([{ workspace: 'default', sealed: seq + 3, entries: seq + 3 }]);
    expect(await offline('audit')).toMatchObject({ code: 0 });
  });
  expect(await admin.get(`/v1/claims/${id}`)).toMatchObject({ summary: 'Last words', seq });
});

test('a server does not start on a database that is older than the archive', async () => {
  const [seal] = await query(server.databaseUrl, 'select * from seals');
  await admin.publish({ summary: 'After the backup' });
  await textOf(admin, '/v1/log/checkpoint');
  await query(
    server.databaseUrl,
    `update seals set number = ${seal.number}, size = ${seal.size}; update workspaces set size = ${seal.size}`,
  );
  await server.processes()[0].end();
  expect(await offline('serve --port 0')).toMatchObject(failure('the archive holds more of default than the database'));
});
