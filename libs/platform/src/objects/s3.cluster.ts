import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as s3 from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { openObjectStore } from './open';
import { S3Backend, s3Client } from './s3';
import { s3SettingsOf } from './s3-settings';
import { all, objectStoreContract } from './testing/contract';

const settings = s3SettingsOf(process.env);
if (!settings?.endpoint || !settings.credentials) throw new Error('Run this with `npm run test:cluster`.');
const client = s3Client(settings);
afterAll(() => client.destroy());

async function newBucket(options = {}) {
  const Bucket = randomUUID();
  await client.send(new s3.CreateBucketCommand({ Bucket, ...options }));
  return Bucket;
}

const storeOn = (bucket, env = {}) => openObjectStore({ ...process.env, S3_BUCKET: bucket, ...env }, 'unused');

objectStoreContract(async () => {
  const Bucket = await newBucket();
  return {
    backend: new S3Backend({ ...settings, bucket: Bucket }),
    tamper: (Key, Body) =>
      client.send(Body ? new s3.PutObjectCommand({ Bucket, Key, Body }) : new s3.DeleteObjectCommand({ Bucket, Key })),
    contents: async () => {
      const { Versions = [] } = await client.send(new s3.ListObjectVersionsCommand({ Bucket }));
      const { Uploads = [] } = await client.send(new s3.ListMultipartUploadsCommand({ Bucket }));
      return [...Versions, ...Uploads].map(({ Key }) => Key);
    },
  };
});

test('a locked artifact cannot be deleted, and is still read after it was hidden and overwritten', async () => {
  const Bucket = await newBucket({ ObjectLockEnabledForBucket: true });
  const store = await storeOn(Bucket, { S3_OBJECT_LOCK_DAYS: '1', S3_OBJECT_LOCK_MODE: 'compliance' });
  await store.check();
  const stored = await store.putArtifact('acme', [Buffer.from('true')]);
  expect(await store.putArtifact('acme', [Buffer.from('true')])).toEqual(stored);
  const object = { Bucket, Key: `acme/artifacts/${stored.sha256}` };
  await expect(client.send(new s3.DeleteObjectCommand({ ...object, VersionId: stored.versionId }))).rejects.toThrow(
    'WORM',
  );
  await client.send(new s3.DeleteObjectCommand(object));
  await client.send(new s3.PutObjectCommand({ ...object, Body: 'fake' }));
  expect(await text(await store.readArtifact('acme', stored))).toBe('true');
});

test('an artifact is still read from a copy of the bucket, where its version id is unknown', async () => {
  const store = await storeOn(await newBucket({ ObjectLockEnabledForBucket: true }));
  const stored = await store.putArtifact('acme', [Buffer.from('copied')]);
  expect(await text(await store.readArtifact('acme', { ...stored, versionId: randomUUID() }))).toBe('copied');
});

test('a missing bucket, a wrong key and a bucket without Object Lock are named, and are not damage', async () => {
  const missing = await storeOn('no-such-bucket');
  await expect(missing.check()).rejects.toThrow(/no-such-bucket.*does not exist/);
  await expect(missing.get('a/b')).rejects.toMatchObject({ code: 'unavailable' });
  await expect(missing.putArtifact('acme', [Buffer.of(1)])).rejects.toMatchObject({ code: 'unavailable' });
  const bucket = await newBucket();
  await expect((await storeOn(bucket, { AWS_SECRET_ACCESS_KEY: 'wrong' })).check()).rejects.toThrow('signature');
  await expect((await storeOn(bucket, { S3_OBJECT_LOCK_DAYS: '1' })).check()).rejects.toThrow('Object Lock');
});

test('a list goes on past the first page', async () => {
  const Bucket = await newBucket();
  const keys = Array.from({ length: 1001 }, (_, at) => `acme/log/${at}`);
  await pLimit(8).map(keys, (Key) => client.send(new s3.PutObjectCommand({ Bucket, Key, Body: 'x' })));
  expect(await all((await storeOn(Bucket)).list('acme/'))).toEqual(keys.sort());
});

test('a folder moves to S3, where what was recorded of its artifacts still reads them', async () => {
  const data = await mkdtemp(join(tmpdir(), 'readback-move-'));
  const [folder, bucket] = [await openObjectStore({}, data), await storeOn(await newBucket())];
  const stored = await folder.putArtifact('Acme', [Buffer.from('moved')]);
  await folder.create('Acme/log/0', Buffer.from('segment'));
  expect([await folder.copyTo(bucket), await folder.copyTo(bucket)]).toEqual([2, 0]);
  expect(await text(await bucket.readArtifact('Acme', stored))).toBe('moved');
  expect(String(await bucket.get('Acme/log/0'))).toBe('segment');

  await writeFile(join(data, 'objects/+acme/artifacts', stored.sha256), 'wrong');
  await expect(folder.copyTo(await storeOn(await newBucket()))).rejects.toMatchObject({ code: 'damaged' });
  await rm(data, { recursive: true });
});
