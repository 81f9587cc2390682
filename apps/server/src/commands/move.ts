import { copyDatabase, type Database, openKafka, openObjectStore, type Sql } from '@readback/platform';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Settings } from '../config/settings';
import { featuresOf } from '../features';
import { settingsOf } from '../server';
import { Closers, openStorage } from '../storage';
import { refuseIfServed } from '../views/served';
import { feedOf, IN_PROCESS, MOVED, nameOfLog, recordFeed } from '../stream/feed';
import { pinAll } from '../stream/kafka/pins';

export interface MoveOptions {
  data: string;
  /** Leaves a Kafka topic, with whatever in it is not in the ledgers yet. */
  abandonTopic?: boolean;
}

type Say = (line: string) => void;

const headsOf = (sql: Sql) => sql.query('select name, size, peaks, watermark from workspaces order by name');

/** Checks that the move can be made, and gives the step that makes it. */
async function planDatabase(source: Database, target: Database, say: Say): Promise<() => Promise<void>> {
  const heads = await headsOf(target);
  if ((await feedOf(source)) === MOVED) {
    if (heads.length === 0) throw new Error("the data folder's database was already moved, and not to DATABASE_URL");
    return () => Promise.resolve(say('The database was moved before.'));
  }
  // The same ledgers are a copy whose run was cut short before it closed the source.
  if (heads.length > 0 && !isDeepStrictEqual(heads, await headsOf(source)))
    throw new Error('the database of DATABASE_URL has other ledgers: move to an empty one');
  return async () => {
    const rows = heads.length === 0 ? await copyDatabase(source, target) : 0;
    // Two living copies of a ledger would sign checkpoints that disagree.
    await recordFeed(source, MOVED);
    say(`Copied ${rows} rows to the database of DATABASE_URL.`);
  };
}

async function planStream({ env }: Settings, feed: string, options: MoveOptions, say: Say) {
  const kafka = env.KAFKA_BROKERS ? await openKafka(env) : undefined;
  const name = kafka ? await nameOfLog(kafka) : IN_PROCESS;
  if (name === feed) return () => Promise.resolve(say(`The database is fed by ${name}, as before.`));
  if (feed !== IN_PROCESS && !options.abandonTopic) {
    throw new Error(
      `the database is fed by ${feed}, which may hold events that are not in a ledger yet. ` +
        'Set KAFKA_BROKERS and KAFKA_TOPIC to it, or pass --abandon-topic to leave it',
    );
  }
  await kafka?.ensureLog();
  const bounds = await kafka?.bounds();
  if (bounds?.some(({ high }) => high > 0))
    throw new Error(`${name} has been written to: set KAFKA_TOPIC to a new one`);
  return async (database: Database) => {
    await database.transaction(async (transaction) => {
      await transaction.query('truncate stream_positions, stream_pins, stream_senders');
      if (bounds) await pinAll(transaction, bounds.length);
      await recordFeed(transaction, name);
    });
    say(`The database is now fed by ${name}.`);
  };
}

async function moveAll(options: MoveOptions, closers: Closers, say: Say): Promise<void> {
  const settings = await settingsOf({ data: options.data, roles: 'projector' });
  const { env, dataDir, roles, config } = settings;
  if (!env.DATABASE_URL && !env.S3_BUCKET && !env.KAFKA_BROKERS && !options.abandonTopic)
    throw new Error('set DATABASE_URL, S3_BUCKET or KAFKA_BROKERS to where Readback should move');
  const nothingThere = () => new Error(`there is no database in ${dataDir}: name the data folder with --data`);
  const isEmbedded = existsSync(join(dataDir, 'postgres'));
  if (!isEmbedded && !env.DATABASE_URL) throw nothingThere();

  const migrations = (await featuresOf(settings)).flatMap((feature) => feature.migrations ?? []);
  const own = new Settings(dataDir, roles, config, { READBACK_SECRET: env.READBACK_SECRET });
  const source = isEmbedded && env.DATABASE_URL ? (await openStorage(own, migrations, closers)).database : undefined;
  const { database, objects } = await openStorage(settings, migrations, closers);
  await refuseIfServed(database);

  const moveDatabase = source && (await planDatabase(source, database, say));
  const left = source && (await feedOf(source));
  const feed = left && left !== MOVED ? left : await feedOf(database);
  if (!feed) throw nothingThere();
  const moveStream = await planStream(settings, feed, options, say);

  if (env.S3_BUCKET && existsSync(join(dataDir, 'objects'))) {
    const copied = await (await openObjectStore({}, dataDir)).copyTo(objects);
    say(`Copied ${copied} objects to the bucket ${env.S3_BUCKET}.`);
  }
  await moveDatabase?.();
  await moveStream(database);
  if (env.DATABASE_URL && !env.READBACK_SECRET)
    say(`Give every process the content of ${join(dataDir, 'secret')} as READBACK_SECRET.`);
}

/** Takes a stopped installation to the database, bucket and stream that the environment names. Safe to run again. */
export async function move(options: MoveOptions, say: Say): Promise<void> {
  const closers = new Closers();
  await moveAll(options, closers, say).finally(() => closers.run());
}
