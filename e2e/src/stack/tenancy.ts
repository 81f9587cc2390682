import { randomBytes } from 'node:crypto';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import pg from 'pg';

const PARTITIONS = '4';

export async function query<Row>(databaseUrl: string, text: string, values?: unknown[]): Promise<Row[]> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows as Row[];
}

/** The URL of a new, empty database on the same server. */
export async function newDatabase(serverUrl: string): Promise<string> {
  const name = `readback_${randomBytes(6).toString('hex')}`;
  await query(serverUrl, `create database ${name}`);
  return Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
}

/** The settings of a new installation on a stack: a database, a topic, a bucket and a secret of its own. */
export async function newInstallation(stack: NodeJS.ProcessEnv) {
  const needed = (name: string): string => {
    if (stack[name]) return stack[name];
    throw new Error(`${name} is not set. Run this with "node tools/cluster.mjs", which starts the servers.`);
  };
  const name = `readback-${randomBytes(6).toString('hex')}`;
  const env = {
    KAFKA_BROKERS: needed('KAFKA_BROKERS'),
    KAFKA_TOPIC: `${name}.log`,
    KAFKA_PARTITIONS: PARTITIONS,
    S3_BUCKET: name,
    S3_ENDPOINT: needed('S3_ENDPOINT'),
    AWS_REGION: needed('AWS_REGION'),
    AWS_ACCESS_KEY_ID: needed('AWS_ACCESS_KEY_ID'),
    AWS_SECRET_ACCESS_KEY: needed('AWS_SECRET_ACCESS_KEY'),
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    // A busy machine must not turn a test's 200 into a 202.
    READBACK_LEDGER_WAIT: '60s',
    READBACK_SECRET: randomBytes(32).toString('hex'),
  };
  const s3 = new S3Client({
    endpoint: env.S3_ENDPOINT,
    region: env.AWS_REGION,
    credentials: { accessKeyId: env.AWS_ACCESS_KEY_ID, secretAccessKey: env.AWS_SECRET_ACCESS_KEY },
    forcePathStyle: true,
  });
  const [DATABASE_URL] = await Promise.all([
    newDatabase(needed('DATABASE_URL')),
    s3.send(new CreateBucketCommand({ Bucket: name, ObjectLockEnabledForBucket: true })).finally(() => s3.destroy()),
  ]);
  return { ...env, DATABASE_URL };
}
