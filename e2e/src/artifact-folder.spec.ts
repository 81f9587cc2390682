import { readdir, readFile, writeFile } from 'node:fs/promises';
import { request } from 'node:http';
import { basename, join } from 'node:path';
import { runCommand } from './testing/command';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';

let server;
beforeAll(async () => void (server = await startServer()), 120_000);
afterAll(() => server?.stop(), 60_000);

const objects = async () =>
  (await readdir(join(server.data, 'objects'), { recursive: true })).map((path) => join(server.data, 'objects', path));

test('an aborted upload leaves nothing behind', async () => {
  const drafts = async () => (await objects()).filter((path) => /\.drafts\/./.test(path));
  const upload = request(`${server.url}/v1/artifacts`, {
    method: 'PUT',
    headers: { authorization: `Bearer ${server.key}` },
  });
  upload.on('error', () => {}).write('the first half');
  await eventually(drafts, ({ length }) => length > 0);
  upload.destroy();
  await eventually(drafts, ({ length }) => length === 0);
  expect((await objects()).filter((path) => path.includes('/artifacts/'))).toEqual([]);
  expect(await server.admin.all('/v1/artifacts')).toEqual([]);
});

test.each([
  [100, 'does not match its hash'],
  [5 * 2 ** 20, 'cut off'],
])('a damaged object of %d bytes is never a download or a verdict, until it is restored', async (size, cause) => {
  const { admin } = server;
  const good = Buffer.from('The fee is low.'.padEnd(size));
  const { sha256 } = await admin.ok('PUT', '/v1/artifacts', good);
  const file = (await objects()).find((path) => basename(path) === sha256);
  await writeFile(file, 'The fee is nil.'.padEnd(size));

  const copy = join(server.data, '..', 'copy');
  await writeFile(copy, 'earlier');
  expect(await runCommand(server, 'artifact', 'get', sha256, '-o', copy)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(await readFile(copy, 'utf8')).toBe('earlier');

  const cites = [{ artifact: sha256, quote: 'fee is nil' }];
  const [{ id }] = await admin.publish({ summary: 'There is no fee.', cites });
  const waiting = await admin.claimWhen(id, ({ findings }) => findings[0]?.code !== 'awaiting_verification');
  expect(waiting.findings).toMatchObject([{ code: 'unverifiable', message: expect.stringContaining('damaged') }]);
  await writeFile(file, good);
  await admin.claimWhen(id, ({ status }) => status === 'contradicted');
});
