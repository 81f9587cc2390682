import { readFileSync } from 'node:fs';
import { openObjectStore } from '@readback/platform';
import { Kafka, logLevel } from 'kafkajs';
import pg from 'pg';
import { startStack } from './stack';

let stack;
beforeAll(async () => {
  stack = await startStack({ secure: true });
});
afterAll(() => stack?.stop());

async function query(sql) {
  const client = new pg.Client(stack.env.DATABASE_URL);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function withAdmin(work, password = stack.kafka.secure.password) {
  const { brokers, mechanism, username, caFile } = stack.kafka.secure;
  const admin = new Kafka({
    brokers: brokers.split(','),
    ssl: { ca: readFileSync(caFile) },
    sasl: { mechanism: mechanism.toLowerCase(), username, password },
    retry: { retries: 0 },
    logLevel: logLevel.NOTHING,
  }).admin();
  return admin
    .connect()
    .then(() => work(admin))
    .finally(() => admin.disconnect());
}

const topics = (password?) => withAdmin((admin) => admin.listTopics(), password);

test('the secure listener refuses a wrong password', async () => {
  await expect(topics('wrong')).rejects.toThrow(/authentication failed/i);
});

test('each server is away after a kill, and comes back at its address with its data', async () => {
  const objects = await openObjectStore(stack.env, 'unused');
  await objects.create('kept', Buffer.from('kept'));
  await query('create database kept');
  await withAdmin((admin) => admin.createTopics({ topics: [{ topic: 'kept' }], waitForLeaders: false }));
  const reads = () => [topics(), query("select datname from pg_database where datname = 'kept'"), objects.get('kept')];
  const servers = [stack.kafka, stack.postgres, stack.s3];

  await Promise.all(servers.map((server) => server.kill()));
  expect((await Promise.allSettled(reads())).map(({ status }) => status)).toEqual(Array(3).fill('rejected'));
  await Promise.all(servers.map((server) => server.restart()));
  expect(await Promise.all(reads())).toEqual([['kept'], [{ datname: 'kept' }], Buffer.from('kept')]);
  objects.close();
});
