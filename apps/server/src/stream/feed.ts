import type { KafkaClient, Sql } from '@readback/platform';

export const IN_PROCESS = 'the in-process stream';
/** What feeds an embedded database once it has been copied to another. */
export const MOVED = 'nothing';

/** Stream names are stored and compared, so their spelling is part of the format. */
export const nameOfLog = async (kafka: KafkaClient): Promise<string> =>
  `the topic ${kafka.topic} of the Kafka cluster ${await kafka.clusterId()}`;

/** The stream that feeds the database, unless none has yet. */
export const feedOf = async (sql: Sql): Promise<string | undefined> =>
  (await sql.query<{ name: string }>('select name from streams order by number desc limit 1'))[0]?.name;

export async function recordFeed(sql: Sql, name: string): Promise<void> {
  await sql.query('insert into streams (number, name) select coalesce(max(number), 0) + 1, $1 from streams', [name]);
}

/** Gives a new database to a stream, and refuses a database that another stream feeds. */
export async function claimFeed(sql: Sql, name: string): Promise<void> {
  await sql.query('insert into streams (number, name) values (1, $1) on conflict do nothing', [name]);
  const feed = await feedOf(sql);
  if (feed === name) return;
  if (feed === MOVED) throw new Error("this data folder's database was moved: set DATABASE_URL to where it is now");
  const cure =
    feed === IN_PROCESS
      ? 'Stop the server and run "readback move" with these settings'
      : 'Set KAFKA_BROKERS and KAFKA_TOPIC as in the other processes';
  throw new Error(`this database is fed by ${feed}, but this process is set for ${name}. ${cure}`);
}
