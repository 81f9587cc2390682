import { mkdtempSync } from 'node:fs';
import { mkdir, readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FolderBackend } from './folder';
import { openObjectStore } from './open';
import { objectStoreContract } from './testing/contract';

const root = mkdtempSync(join(tmpdir(), 'readback-objects-'));
const newFolder = () => mkdtempSync(join(root, 'store-'));
afterAll(() => rm(root, { recursive: true }));

objectStoreContract(async () => {
  const folder = newFolder();
  return {
    backend: new FolderBackend(folder),
    tamper: (key, bytes) => (bytes ? writeFile(join(folder, key), bytes) : rm(join(folder, key))),
    contents: async () =>
      (await readdir(folder, { recursive: true, withFileTypes: true }))
        .filter((entry) => entry.isFile())
        .map(({ name }) => name),
  };
});

test('names that differ only in case get folders that differ by more', async () => {
  const data = newFolder();
  const store = await openObjectStore({}, data);
  for (const key of ['Acme/1', 'acme/1']) await store.create(key, Buffer.of(1));
  expect((await readdir(join(data, 'objects'))).sort()).toEqual(['+acme', '.drafts', 'acme']);
});

test("a killed process's draft is removed, and a live one's is not", async () => {
  const drafts = join(newFolder(), '.drafts');
  await mkdir(drafts);
  for (const name of ['old', 'live']) await writeFile(join(drafts, name), '');
  await utimes(join(drafts, 'old'), 0, 0);
  await new FolderBackend(join(drafts, '..')).check();
  expect(await readdir(drafts)).toEqual(['live']);
});
