import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSecretFile, writeSecretFile } from './secret-file';

it('gives one secret to all who write at once, in a file that only its owner can read', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'readback-secret-'));
  const file = join(folder, 'secret');
  const given = await Promise.all(['a', 'b', 'c', 'd'].map((secret) => writeSecretFile(file, secret)));
  expect([...new Set(given)]).toEqual([await readSecretFile(file)]);
  expect([await readdir(folder), (await stat(file)).mode & 0o777]).toEqual([['secret'], 0o600]);
  await rm(folder, { recursive: true });
});
