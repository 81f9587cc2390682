import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api } from './testing/api';
import { serve } from './testing/process';

let folder, data;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'readback-serve-'));
  data = join(folder, 'data');
});
afterEach(() => rm(folder, { recursive: true, force: true }));

it('plays the demo, keeps what it acknowledged through a SIGKILL, and stops PostgreSQL on Ctrl-C', async () => {
  const demo = await serve(['--demo', '--data', data], {}, /Ctrl-C/);
  let again;
  try {
    for (const line of [
      /really was blocked +verified +supported\n/,
      /No call was made +claimed +contradicted +no_action, not_applied\n/,
      /wrong card was blocked +claimed +contradicted +wrong_entity, not_applied\n/,
      /tool failed +observed +contradicted +tool_error, not_applied\n/,
      /nothing changed +confirmed +contradicted +not_applied\n/,
    ])
      expect(demo.output()).toMatch(line);
    const key = /READBACK_KEY=(\S+)/.exec(demo.output())[1];
    const [{ id }] = await new Api(demo.url, key).publish({ summary: 'Just before the kill' });
    await expect(serve(['--data', data])).rejects.toThrow(/exited with 2/);
    await demo.end('SIGKILL');

    again = await serve(['--demo', '--data', data], {}, /Ctrl-C/);
    expect(again.output()).not.toContain('admin key');
    expect((await new Api(again.url, key).get(`/v1/claims/${id}`)).summary).toBe('Just before the kill');
    for (const file of ['admin.key', 'secret']) expect((await stat(join(data, file))).mode & 0o777).toBe(0o600);
    const postgres = Number((await readFile(join(data, 'postgres/postmaster.pid'), 'utf8')).split('\n')[0]);
    expect(await again.end()).toBe(0);
    expect(() => process.kill(postgres, 0)).toThrow('ESRCH');
    expect(existsSync(join(data, 'server.json'))).toBe(false);
  } finally {
    await Promise.all([demo.end(), again?.end()]);
  }
});

it('answers the publishes under way before it stops, and refuses another secret afterwards', async () => {
  const env = { READBACK_ADMIN_KEY: 'a-chosen-admin-key' };
  const first = await serve(['--data', data], env);
  const admin = new Api(first.url, env.READBACK_ADMIN_KEY);
  const acknowledged = [];
  let ending;
  const publisher = async (name) => {
    for (let n = 0; ; n++) {
      acknowledged.push(...(await admin.publish({ summary: `${name} ${n}` })));
      if (acknowledged.length > 50) ending ??= first.end();
    }
  };
  await Promise.allSettled(['a', 'b', 'c', 'd'].map(publisher));
  expect(await (ending ?? first.end())).toBe(0);

  await expect(serve(['--data', data], { READBACK_SECRET: 'not the secret of this database' })).rejects.toThrow(
    /READBACK_SECRET is not the secret/,
  );
  const second = await serve(['--data', data]);
  try {
    const ids = (await new Api(second.url, env.READBACK_ADMIN_KEY).all('/v1/claims')).map(({ id }) => id);
    expect(acknowledged.length).toBeGreaterThan(50);
    expect(ids).toEqual(expect.arrayContaining(acknowledged.map(({ id }) => id)));
  } finally {
    await second.end();
  }
});

it.each([
  [
    'capabilities:\n  a: { method: api, url: "http://{entity}.localhost/x" }',
    /capabilities\.a\.url: must have \{entity\} in its path/,
  ],
  [
    'capabilities:\n  a: { method: sql, source: shop, query: "select $1" }',
    /capabilities\.a\.source: .* no source shop/,
  ],
  ['sources:\n  shop: { url: "${NOT_SET_ANYWHERE}" }', /sources\.shop\.url: the variable NOT_SET_ANYWHERE is not set/],
  ['capabilites: {}', /capabilites: unknown field/],
  ['a: [\nsecret: hunter2', /^(?![^]*hunter2)[^]*at line \d/],
])('refuses the configuration %j', async (text, message) => {
  await writeFile(join(folder, 'readback.yaml'), text);
  await expect(serve(['--data', data, '--config', join(folder, 'readback.yaml')])).rejects.toThrow(message);
});
