import { s3SettingsOf } from './s3-settings';

test('empty variables are unset', () => {
  expect(s3SettingsOf({ S3_BUCKET: '', S3_ENDPOINT: '', S3_OBJECT_LOCK_DAYS: '' })).toBeUndefined();
});

test('a server of your own needs no region, and a lock can be lifted unless you say otherwise', () => {
  expect(s3SettingsOf({ S3_BUCKET: 'b', S3_ENDPOINT: 'http://127.0.0.1:9000', S3_OBJECT_LOCK_DAYS: '30' })).toEqual({
    bucket: 'b',
    endpoint: 'http://127.0.0.1:9000',
    region: 'us-east-1',
    retention: { days: 30, mode: 'GOVERNANCE' },
  });
});

test.each([
  [{ S3_ENDPOINT: 'http://127.0.0.1:9000' }, 'need S3_BUCKET'],
  [{ S3_OBJECT_LOCK_DAYS: '1' }, 'need S3_BUCKET'],
  [{ S3_BUCKET: 'b', S3_ENDPOINT: 'localhost:9000' }, 'must be a URL'],
  [{ S3_BUCKET: 'b', S3_OBJECT_LOCK_DAYS: '30d' }, 'whole number'],
  [{ S3_BUCKET: 'b', S3_OBJECT_LOCK_DAYS: '0' }, 'whole number'],
  [{ S3_BUCKET: 'b', S3_OBJECT_LOCK_MODE: 'compliance' }, 'needs S3_OBJECT_LOCK_DAYS'],
  [{ S3_BUCKET: 'b', S3_OBJECT_LOCK_DAYS: '1', S3_OBJECT_LOCK_MODE: 'strict' }, 'governance or compliance'],
])('%j is refused', (env, cause) => {
  expect(() => s3SettingsOf(env)).toThrow(cause);
});
