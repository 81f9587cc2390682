import { setTimeout as sleep } from 'node:timers/promises';
import { CopyTarget, Database, Listener } from '@readback/platform';
import pg from 'pg';
import { from } from 'pg-copy-streams';
import { startPostgres } from '../stack/postgres';
import { openSite } from '../stack/stack';
import { query } from '../stack/tenancy';
import { eventually } from '../testing/eventually';
import { behindProxy } from './inject/proxy';

const SILENCE_MS = 2_000;
const UNAVAILABLE = { code: 'unavailable' };

let site, url;
beforeAll(async () => {
  site = await openSite('processes');
  ({ url } = await startPostgres(site));
  await query(url, 'create table notes (note text)');
});
afterAll(() => site?.stop());

async function open(silenceMs?: number) {
  const line = await behindProxy(site, url);
  const database = await Database.open(line.url, [], silenceMs);
  site.onStop(() => database.close());
  return { line, database };
}

/** On a busy machine even a good connection may be silent for that long. */
const works = (use) =>
  eventually(
    () => use().catch(() => undefined),
    (result) => result !== undefined,
  );

it.concurrent.each([0, 1, 50])('reports a connection that is cut at part %d of a COPY as an outage', async (cutAt) => {
  const { line, database } = await open();
  function* rows() {
    for (let part = 0; part < 100; part++) {
      if (part === cutAt) line.harm('cut');
      yield ['a note'.repeat(5_000)];
    }
  }
  const notes = new CopyTarget('notes', { note: 'text' });
  const copy = database.transaction(({ client }) => notes.send(client, notes.encode(rows())).done);
  await expect(copy).rejects.toMatchObject(UNAVAILABLE);
});

it.concurrent.each([
  ['disk_full', 'unavailable'],
  ['division_by_zero', '22012'],
])('reports a %s that nobody waited for, and not that it aborted the next statement', async (condition, code) => {
  const { database } = await open();
  const work = database.transaction(async ({ client, query }) => {
    await client.query(`do $$ begin raise ${condition}; end $$`).catch(() => {});
    await query('select 1');
  });
  await expect(work).rejects.toMatchObject({ code });
});

it.concurrent('gives up on dead connections, and goes on with new ones', async () => {
  const { line, database } = await open(SILENCE_MS);
  const uses = [() => database.query('select 1'), () => database.transaction((sql) => sql.query('select 1'))];
  await Promise.all(uses.map(works));
  const cure = line.harm('hang');
  const failures = uses.map((use) => expect(use()).rejects.toMatchObject(UNAVAILABLE));
  await Promise.all(failures).finally(cure);
  await Promise.all(uses.map(works));
});

it.concurrent('waits for the slow statement of a transaction that takes its time, and only for that', async () => {
  const { database } = await open(SILENCE_MS);
  const slow = `select 1 as done from pg_sleep(${SILENCE_MS / 1000 + 0.5})`;
  await works(() => database.transaction((transaction) => (transaction.takeTime(), transaction.query(slow))));
  await expect(database.transaction((sql) => sql.query('select pg_sleep(600)'))).rejects.toMatchObject(UNAVAILABLE);
});

it.concurrent('takes a lock from a writer that froze in the middle of a COPY, and from no other program', async () => {
  const { database } = await open(SILENCE_MS);
  const freeze = async (application_name, lock) => {
    const client = new pg.Client({ connectionString: url, application_name }).on('error', () => {});
    await client.connect();
    await client.query(`begin; select pg_advisory_xact_lock(${lock})`);
    client.query(from('copy notes from stdin')).on('error', () => {});
    site.onStop(() => client.end());
  };
  const take = (lock) => database.transaction((sql) => sql.query(`select pg_advisory_xact_lock(${lock})`));
  await Promise.all([freeze('readback', 1), freeze('psql', 2)]);
  await Promise.all([works(() => take(1)), expect(take(2)).rejects.toMatchObject(UNAVAILABLE)]);
  expect(await query(url, "select from pg_stat_activity where application_name = 'psql'")).toHaveLength(1);
});

it.concurrent('listens again after its connection has died without a word', async () => {
  const line = await behindProxy(site, url);
  const heard = [];
  const listener = new Listener(
    line.url,
    'news',
    (payload) => heard.push(payload),
    () => {},
    SILENCE_MS,
  );
  site.onStop(() => listener.close());
  await listener.start();
  line.harm('hang')();
  await eventually(
    () => query(url, "notify news, 'again'").then(() => sleep(100)),
    () => heard.includes('again'),
  );
});
