// Each released version left a data set, which is never written again: this version must open them all.
import { startEmbeddedPostgres } from '@readback/platform';
import { verifyCheckpoint, verifyConsistency } from '@readback/sdk';
import { readdirSync, readFileSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { Api } from '../testing/api';
import { runCommand, runOffline } from '../testing/command';
import { blockedCard, textOf } from '../testing/history';
import { serve } from '../testing/process';
import { answerTo, VERSIONS } from './answers';

test('this version has left its data set', () => {
  expect(readdirSync(VERSIONS)).toContain(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

describe.each(readdirSync(VERSIONS))('the data set of %s', (version) => {
  const path = (name) => join(VERSIONS, version, name);
  const { secret, revokedKey, workspaces, replay } = JSON.parse(readFileSync(path('recorded.json'), 'utf8'));
  const env = { READBACK_SECRET: secret };

  let data, server;
  beforeEach(async () => {
    data = await mkdtemp(join(tmpdir(), 'readback-version-'));
    await cp(path('objects'), join(data, 'objects'), { recursive: true });
  });
  afterEach(async () => {
    await server?.end();
    await rm(data, { recursive: true, force: true });
  });

  // A verifier would add entries: the contradicted claim's check is still due.
  const start = () => serve(['--data', data, '--roles', 'api,projector'], env);

  /** A later version may add fields. */
  async function expectAnswers(api, answers) {
    for (const [route, answer] of Object.entries(answers))
      expect({ [route]: await answerTo(api, route) }).toMatchObject({ [route]: answer });
  }

  async function expectSameLedgers({ url }) {
    expect((await new Api(url, revokedKey).request('GET', '/v1/claims')).status).toBe(401);
    for (const [name, { key, answers }] of Object.entries(workspaces)) {
      const api = new Api(url, key);
      await expectAnswers(api, answers);
      expect(await textOf(api, '/v1/log/export')).toBe(readFileSync(path(`${name}.jsonl`), 'utf8'));

      // It carries on: what was published is known, the open run is graded, and the log extends the old one.
      const [action, result, claim] = await api.publish(...blockedCard('open'));
      expect([action.duplicate, result.duplicate, claim.duplicate]).toEqual([true, false, true]);
      expect((await api.get(`/v1/claims/${claim.id}`)).status).toBe('supported');
      const notes = [answers['/v1/log/checkpoint'], await textOf(api, '/v1/log/checkpoint')];
      const [then, now] = notes.map((note) => verifyCheckpoint(note, answers['/v1/log/key']));
      expect(now.size).toBe(then.size + 1);
      verifyConsistency(then, now, (await api.get('/v1/log/consistency', { from: then.size, to: now.size })).proof);
    }
    const audit = await runCommand({ url, key: workspaces.default.key }, 'audit');
    expect(audit.code && audit.stdout + audit.stderr).toBe(0);
  }

  test.each(Object.keys(workspaces))('the export of %s is proven, and regrades the same', async (name) => {
    const { answers } = workspaces[name];
    const { stdout } = await runOffline({}, 'verify', path(`${name}.jsonl`), '--key', answers['/v1/log/key'], '--json');
    const { ok, root, claims } = JSON.parse(stdout);
    const grades = (all) => Object.fromEntries(all.map(({ id, status, level }) => [id, [status, level]]));
    expect([ok, root]).toEqual([true, answers['/v1/log/checkpoint'].split('\n')[2]]);
    expect(grades(claims)).toEqual(grades(answers['/v1/claims?superseded=true'].items));
  });

  test('the archive is restored', async () => {
    expect(await runOffline(env, 'restore', '--data', data)).toMatchObject({ code: 0 });
    server = await start();
    await expectSameLedgers(server);
  });

  test('the server starts on the dump', async () => {
    const postgres = await startEmbeddedPostgres(data);
    const client = new pg.Client(postgres.url);
    try {
      await client.connect();
      await client.query(readFileSync(path('database.sql'), 'utf8'));
    } finally {
      await client.end();
      await postgres.stop();
    }
    server = await start();
    await expectAnswers(new Api(server.url, workspaces.default.key), replay);
    await expectSameLedgers(server);
  });
});
