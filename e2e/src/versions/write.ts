// Writes the data set of the version in package.json: npm run fixture. Needs a pg_dump of PostgreSQL 18 or newer.
import { type Artifact, type Claim, type Entry, EVENT_TYPES } from '@readback/contracts';
import { startEmbeddedPostgres } from '@readback/platform';
import { execFileSync } from 'node:child_process';
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Api } from '../testing/api';
import { textOf } from '../testing/history';
import { startServer } from '../testing/server';
import { startSource } from '../testing/source';
import { startSystem } from '../testing/system-of-record';
import { answerTo, VERSIONS } from './answers';
import { SHOP, writeOpenRun, writeOtherTypes } from './history';

const SECRET = 'the secret of a test fixture';
const { version } = JSON.parse(await readFile('package.json', 'utf8')) as { version: string };
const folder = join(VERSIONS, version);

const answersTo = async (api: Api, paths: string[]) =>
  Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await answerTo(api, path)] as const)));

/** Writes a workspace's export, and gives what it answers now. */
async function record(name: string, api: Api) {
  await writeFile(join(folder, `${name}.jsonl`), await textOf(api, '/v1/log/export'));
  const entries = (await api.all('/v1/events')) as Entry[];
  const claims = (await api.all('/v1/claims')) as Claim[];
  const artifacts = (await api.all('/v1/artifacts')) as Artifact[];
  const middle = entries[entries.length >> 1]!;
  const { id } = claims.find(({ status }) => status === 'supported')!;
  const paths = [
    ...['/v1/log/key', '/v1/log/checkpoint', '/v1/keys', '/v1/runs', '/v1/questions?status=all', '/v1/packets'],
    ...['/v1/claims?superseded=true', `/v1/claims?as_of_seq=${middle.seq}`, '/v1/claims?q=corrections'],
    ...['/v1/events?run=mail', `/v1/claims/${id}/history`, `/v1/provenance/${id}`],
    ...[entries[0]!, middle, entries.at(-1)!].map((entry) => `/v1/events/${entry.id}/receipt`),
    ...artifacts.map(({ sha256 }) => `/v1/artifacts/${sha256}`),
  ];
  return {
    types: entries.map(({ event }) => event.type),
    kept: { key: api.key, answers: await answersTo(api, paths) },
  };
}

/** Plain statements, which any client can run: the embedded PostgreSQL comes without psql. */
async function dump(data: string): Promise<void> {
  const postgres = await startEmbeddedPostgres(data);
  try {
    const options = ['--no-owner', '--no-privileges', '--rows-per-insert=1000'];
    const sql = execFileSync('pg_dump', [...options, postgres.url], { encoding: 'utf8' });
    await writeFile(join(folder, 'database.sql'), sql.replaceAll(/^\\(un)?restrict \w+\n/gm, ''));
  } finally {
    await postgres.stop();
  }
}

const [system, source] = await Promise.all([startSystem(), startSource(SHOP)]);
system.states.set('order_1', { status: 'refunded' }).set('order_2', { status: 'paid' });
const server = await startServer({
  env: { READBACK_SECRET: SECRET },
  config: {
    sources: { shop: { url: source.readerUrl, explore: true } },
    capabilities: { orders: { method: 'api', url: `${system.url}/orders/{entity}` } },
  },
});
try {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const acme = await server.admin.workspace('Acme');
  const [{ revokedKey }] = await Promise.all([writeOpenRun(server.admin), writeOpenRun(acme)]);
  await writeOtherTypes(server.admin);

  const [first, second] = [await record('default', server.admin), await record('Acme', acme)];
  const absent = EVENT_TYPES.filter((type) => !first.types.includes(type));
  if (absent.length > 0) throw new Error(`the data set has no event of type ${absent.join(', ')}: add one`);
  const recorded = {
    secret: SECRET,
    revokedKey,
    workspaces: { default: first.kept, Acme: second.kept },
    replay: await answersTo(server.admin, ['/v1/replays/kept', '/v1/claims?view=kept&run=mail']),
  };
  await writeFile(join(folder, 'recorded.json'), `${JSON.stringify(recorded)}\n`);

  await server.processes()[0]!.end();
  await cp(join(server.data, 'objects'), join(folder, 'objects'), { recursive: true });
  await dump(server.data);
  console.log(`Wrote ${folder}`);
} finally {
  system.stop();
  await Promise.all([server.stop(), source.stop()]);
}
