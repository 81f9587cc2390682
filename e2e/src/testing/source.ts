import { startEmbeddedPostgres } from '@readback/platform';
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';

/** A PostgreSQL of its own for Readback to measure. The role of `readerUrl` can select from every table in `public`. */
export async function startSource(schema: string) {
  const folder = await mkdtemp(join(tmpdir(), 'readback-source-'));
  const postgres = await startEmbeddedPostgres(folder);
  const owner = new pg.Client(postgres.url);
  await owner.connect();
  const reader = Object.assign(new URL(postgres.url), { username: 'shop_reader', password: randomUUID() });
  await owner.query(`create role shop_reader login password '${reader.password}';
    alter default privileges grant select on tables to shop_reader; ${schema}`);
  return {
    owner,
    ownerUrl: postgres.url,
    readerUrl: reader.href,
    async stop() {
      await owner.end();
      await postgres.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
