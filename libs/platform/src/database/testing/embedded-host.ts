// A program that holds an embedded PostgreSQL as the server does, for tests to kill. It prints the URL.
import pg from 'pg';
import { startEmbeddedPostgres } from '../embedded';

const postgres = await startEmbeddedPostgres(process.argv[2]);
process.once('SIGINT', async () => {
  const client = new pg.Client(postgres.url);
  await client.connect();
  await client.query("insert into notes values ('drained')");
  await client.end();
  await postgres.stop();
});
console.log(postgres.url);
