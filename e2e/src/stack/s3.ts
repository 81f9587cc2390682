import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { CreateBucketCommand, ListBucketsCommand, S3Client } from '@aws-sdk/client-s3';
import { IMAGES } from './images';
import { lastingPort, LOOPBACK } from './ports';
import { processRunner } from './process-runner';
import { type Runner, type Service, serviceOf, type Site } from './service';

const REGION = 'us-east-1';

export interface S3 extends Service {
  env: Record<'S3_BUCKET' | 'S3_ENDPOINT' | 'AWS_REGION' | 'AWS_ACCESS_KEY_ID' | 'AWS_SECRET_ACCESS_KEY', string>;
}

async function runnerOf(site: Site, port: number, user: string, password: string): Promise<Runner> {
  const env = {
    MINIO_ROOT_USER: user,
    MINIO_ROOT_PASSWORD: password,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
    MINIO_CALLHOME_ENABLE: 'off',
  };
  if (site.runtime === 'containers') {
    const { containerRunner } = await import('./container-runner');
    const command = ['server', '/data', '--address', `:${port}`];
    return containerRunner(site, { image: IMAGES.s3, alias: 's3', ports: [port], command, env });
  }
  const folder = join(site.folder, 's3');
  await mkdir(folder);
  const args = ['server', 'data', '--address', `${LOOPBACK}:${port}`, '--certs-dir', 'certs'];
  return processRunner(folder, 'minio', args, env);
}

/** MinIO, with one bucket that keeps versions and allows Object Lock. */
export async function startS3(site: Site): Promise<S3> {
  const port = await lastingPort();
  const endpoint = `http://${LOOPBACK}:${port}`;
  const credentials = { accessKeyId: 'readback', secretAccessKey: randomUUID() };
  const client = new S3Client({ endpoint, credentials, region: REGION, forcePathStyle: true, maxAttempts: 1 });
  site.onStop(() => Promise.resolve(client.destroy()));

  const runner = await runnerOf(site, port, credentials.accessKeyId, credentials.secretAccessKey);
  const service = serviceOf(site, 'MinIO', runner, () => client.send(new ListBucketsCommand()));
  await service.start();
  await client.send(new CreateBucketCommand({ Bucket: 'readback', ObjectLockEnabledForBucket: true }));
  return {
    ...service,
    env: {
      S3_BUCKET: 'readback',
      S3_ENDPOINT: endpoint,
      AWS_REGION: REGION,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    },
  };
}
