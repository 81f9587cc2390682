import { createHash, randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { ObjectBackend } from '../backend';
import { ObjectStore } from '../store';

export interface Subject {
  backend: ObjectBackend;
  /** Changes or removes an object behind the store's back. */
  tamper(key: string, bytes?: Buffer): Promise<unknown>;
  /** Everything that takes up room, unfinished writes included. */
  contents(): Promise<string[]>;
}

const MIB = 2 ** 20;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const flipped = (bytes) => Buffer.concat([bytes.subarray(0, -1), Buffer.of(~bytes.at(-1))]);

export async function all(keys) {
  const found = [];
  for await (const key of keys) found.push(key);
  return found;
}

/** What every object store must do. `create` makes an empty one. */
export function objectStoreContract(create: () => Promise<Subject>) {
  let subject: Subject;
  let store: ObjectStore;
  beforeEach(async () => {
    subject = await create();
    store = new ObjectStore(subject.backend, 8 * MIB);
    await store.check();
  });
  afterEach(() => store.close());

  test.each([0, 1, 8 * MIB])('an artifact of %i bytes is kept under its hash and read back', async (size) => {
    const bytes = randomBytes(size);
    const stored = await store.putArtifact('acme', [bytes.subarray(0, 7), bytes.subarray(7)]);
    expect(stored).toMatchObject({ sha256: sha256(bytes), size });
    expect(await all(store.list(''))).toEqual([`acme/artifacts/${sha256(bytes)}`]);
    expect(sha256(await buffer(await store.readArtifact('acme', stored)))).toBe(sha256(bytes));
  });

  test.each([100, 3 * MIB])('the same %i bytes, at once or later, are one object', async (size) => {
    const bytes = randomBytes(size);
    const answers = await Promise.all([1, 2, 3, 4].map(() => store.putArtifact('acme', [bytes])));
    const later = await store.putArtifact('acme', [bytes]);
    expect(answers).toEqual([later, later, later, later]);
    expect(await subject.contents()).toHaveLength(1);
  });

  test("a workspace cannot read another's artifact, even if their names differ only in case", async () => {
    const stored = await store.putArtifact('Acme', [Buffer.from('secret')]);
    await expect(store.readArtifact('acme', stored)).rejects.toThrow('is missing');
    await store.putArtifact('acme', [Buffer.from('secret')]);
    expect(await all(store.list(''))).toEqual(['Acme', 'acme'].map((name) => `${name}/artifacts/${stored.sha256}`));
  });

  test('an upload that is aborted or too large leaves nothing', async () => {
    function* aborted() {
      yield randomBytes(6 * MIB);
      throw new Error('aborted');
    }
    function* endless() {
      for (;;) yield Buffer.alloc(MIB);
    }
    await expect(store.putArtifact('acme', aborted())).rejects.toThrow('aborted');
    await expect(store.putArtifact('acme', endless())).rejects.toMatchObject({ code: 'too_large' });
    expect(await subject.contents()).toEqual([]);
  });

  test.each([
    ['altered', flipped],
    ['cut short', (bytes) => bytes.subarray(1)],
    ['removed', () => undefined],
  ])('a small artifact that was %s is an error before its first byte', async (_, damage) => {
    const bytes = randomBytes(200_000);
    const stored = await store.putArtifact('acme', [bytes]);
    await subject.tamper(`acme/artifacts/${stored.sha256}`, damage(bytes));
    await expect(store.readArtifact('acme', stored)).rejects.toMatchObject({ code: 'damaged' });
  });

  test('a large altered artifact never arrives whole, and uploading it again is not acknowledged', async () => {
    const bytes = randomBytes(5 * MIB);
    const stored = await store.putArtifact('acme', [bytes]);
    await subject.tamper(`acme/artifacts/${stored.sha256}`, flipped(bytes));
    let received = 0;
    const download = async () => {
      for await (const chunk of await store.readArtifact('acme', stored)) received += chunk.length;
    };
    await expect(download()).rejects.toMatchObject({ code: 'damaged' });
    expect(received).toBeLessThan(bytes.length);
    await expect(store.putArtifact('acme', [bytes])).rejects.toMatchObject({ code: 'damaged' });
  });

  test('of several writers of one key, one wins for good', async () => {
    const texts = ['a', 'b', 'c', 'd', 'e'];
    const won = await Promise.all(texts.map((text) => store.create('acme/log/0', Buffer.from(text))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await store.create('acme/log/0', Buffer.from('later'))).toBe(false);
    expect(String(await store.get('acme/log/0'))).toBe(texts[won.indexOf(true)]);
    for (const key of ['acme/log/1', 'acme/log', 'acme/log/0/below']) expect(await store.get(key)).toBeUndefined();
  });

  test('keys are listed by prefix in byte order', async () => {
    const keys = ['a/b/1', 'a/b-1', 'a/b.1', 'a/b0', 'a/B/1', 'a/b_1', 'a/b/10', 'a/b/2', 'a-b/1', 'ab/1', 'Z/1'];
    await Promise.all(keys.map((key) => store.create(key, Buffer.from(key))));
    for (const prefix of ['', 'a', 'a/', 'a/b', 'a/b/', 'a/b/1', 'none/']) {
      expect(await all(store.list(prefix))).toEqual(keys.filter((key) => key.startsWith(prefix)).sort());
    }
    expect(await all(store.list('a/b/', 'a/b/1'))).toEqual(['a/b/10', 'a/b/2']);
  });

  test.each(['../x', 'a/../x', '/x', 'a//x', 'a/.drafts', 'a\\x', 'a/+x', 'a\0'])('%j is no key', async (key) => {
    await expect(store.create(key, Buffer.of(1))).rejects.toThrow('not an object key');
    await expect(store.get(key)).rejects.toThrow('not an object key');
    await expect(all(store.list(key))).rejects.toThrow('not an object key');
    await expect(store.putArtifact(key, [Buffer.of(1)])).rejects.toThrow();
    expect(await subject.contents()).toEqual([]);
  });
}
