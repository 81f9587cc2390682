import { openObjectStore } from '@readback/platform';
import getPort from 'get-port';
import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { query } from './stack/tenancy';
import { Api } from './testing/api';
import { runOffline } from './testing/command';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';
import { sign } from './testing/signatures';
import { startSource } from './testing/source';
import { startSystem } from './testing/system-of-record';

/** What each secret is, by its value. */
const planted = new Map<string, string>();

/** A new secret, which is also good base64 and needs no escaping in a URL. */
function secret(what, value = `s${randomBytes(16).toString('hex').slice(1)}`) {
  planted.set(value, what);
  return value;
}

const leaksIn = (text) => [...planted].flatMap(([value, what]) => (text.includes(value) ? what : []));
const withPassword = (url, password) => Object.assign(new URL(url), { password }).href;

let server, source, system, closed, providerSecret;
let answers = '';

/** Keeps the whole answer. */
async function ask(api, ...request) {
  const answer = await api.request(...request);
  answers += JSON.stringify([...answer.headers]) + answer.text;
  return answer;
}

beforeAll(async () => {
  [source, system] = await Promise.all([startSource(''), startSystem()]);
  closed = `127.0.0.1:${await getPort()}`;
  // A system in trouble may repeat the request in its answer.
  const echo = (status) => (response) =>
    response.writeHead(status, { location: response.req.url }).end(response.req.url + response.req.rawHeaders.join());
  for (const status of [200, 302, 401, 500]) system.states.set(`echo${status}`, echo(status));
  system.states.set('cut', (response) => response.destroy());
  const api = (origin) => ({
    method: 'api',
    url: `${origin}/${secret('the URL of a capability')}/{entity}`,
    headers: { authorization: `Bearer ${secret('a header of a capability')}` },
  });
  const sources = {
    good: source.readerUrl,
    refusing: withPassword(source.readerUrl, secret('a wrong password of a source')),
    away: `postgres://shop:${secret('the password of a source that is away')}@${closed}/shop`,
  };
  secret('the password of a source', new URL(source.readerUrl).password);
  providerSecret = secret("a provider's secret");
  server = await startServer({
    env: {
      READBACK_LOG_LEVEL: 'debug',
      READBACK_SECRET: secret('READBACK_SECRET'),
      READBACK_ADMIN_KEY: secret('READBACK_ADMIN_KEY'),
    },
    config: {
      sources: Object.fromEntries(Object.entries(sources).map(([name, url]) => [name, { url, explore: true }])),
      capabilities: {
        bank: api(system.url),
        closed: api(`http://${closed}`),

        ...Object.fromEntries(
          Object.keys(sources).map((name) => [name, { method: 'sql', source: name, query: 'select $1::int' }]),
        ),
      },
      providers: { mailer: { scheme: 'standard-webhooks', secret: providerSecret, provider_id: 'body.id' } },
      alerts: [system.url, `http://${closed}`].map((origin) => ({
        url: `${origin}/${secret('the URL of an alert')}/echo500`,
        secret: secret("an alert's secret"),
        status: ['unchecked'],
      })),
    },
  });
  secret("the database's password", new URL(server.databaseUrl).password);
  if (server.env.S3_BUCKET) secret("S3's secret key", server.env.AWS_SECRET_ACCESS_KEY);
});
afterAll(() => Promise.all([server?.stop(), source?.stop(), system?.stop()]));

async function failReads({ admin }) {
  const reads = [
    ...['echo200', 'echo302', 'echo401', 'echo500', 'cut', 'unknown'].map((entity) => ['bank', entity]),
    ...['closed', 'good', 'refusing', 'away'].map((capability) => [capability, 'card']),
  ];
  for (const [capability, entity] of reads) {
    await admin.apply({ id: capability, verification: { after: [{ capability, expect: { status: 'blocked' } }] } });
    const [{ id }] = await admin.publish({ summary: 'It is blocked.', control: capability, entity });
    await admin.claimWhen(id, ({ checks }) => checks[0].outcome === 'inconclusive');
  }
  for (const [name, status] of Object.entries({ good: 400, refusing: 503, away: 503 }))
    expect((await ask(admin, 'POST', '/v1/explore', { source: name, sql: 'select 1 / 0' })).status).toBe(status);
}

async function failDeliveries({ admin, url, output }) {
  const body = '{"id": "m1"}';
  const deliver = async (headers) => (await ask(new Api(url), 'POST', '/v1/webhooks/mailer', body, headers)).status;
  expect(await deliver(sign.standard(providerSecret, body))).toBe(200);
  expect(await deliver(sign.standard(providerSecret, body, 1))).toBe(401);
  expect(await deliver(sign.standard(providerSecret, 'another body'))).toBe(401);
  await admin.publish({ summary: 'Tell someone.' });
  await eventually(output, (log) => log.includes('alerts[0]') && log.includes('alerts[1]'));
}

async function misuseKeys({ admin, url }) {
  const tenant = await admin.workspace('tenant');
  const agent = await admin.as('agent');
  for (const api of [tenant, agent, new Api(url, 'rb_unknown_key')]) {
    const key = secret('a key', api.key);
    await ask(api, 'POST', '/v1/evidence', { type: 'run_end', run: 'r' });
    await ask(api, 'POST', '/mcp', 'not JSON');
    await ask(api, 'GET', '/v1/claims', undefined, { authorization: `Basic ${key}` });
    for (const path of [`/v1/claims?key=${key}`, `/v1/${key}`]) await ask(api, 'GET', path);
    await ask(admin, 'DELETE', `/v1/keys/${key}`);
  }
  await admin.ok('DELETE', `/v1/keys/${(await agent.get('/v1/whoami')).id}`);
  expect((await ask(agent, 'GET', '/v1/claims')).status).toBe(401);
}

async function cutDatabase({ admin, databaseUrl }) {
  const others = 'datname = current_database() and pid <> pg_backend_pid()';
  await query(databaseUrl, `select pg_terminate_backend(pid) from pg_stat_activity where ${others}`);
  await Promise.all(['/readyz', '/v1/claims'].map((path) => ask(admin, 'GET', path)));
  await eventually(
    () => ask(admin, 'POST', '/v1/evidence', { summary: 'Still here.' }),
    ({ status }) => status === 200,
  );
}

async function archiveOf({ env, data }) {
  const objects = await openObjectStore(env, data);
  let text = '';
  for await (const key of objects.list('')) {
    const bytes = await objects.get(key);
    text += key + (key.endsWith('.br') ? brotliDecompressSync(bytes) : bytes);
  }
  objects.close();
  return text;
}

it('shows no secret, whatever fails while it runs', async () => {
  for (const provoke of [failReads, failDeliveries, misuseKeys, cutDatabase]) await provoke(server);
  const { admin } = server;
  const everything = `select schema_to_xml('public', true, false, '')::text as dump`;
  // Each place comes with a text that shows it was really read.
  const places = {
    export: [(await admin.request('GET', '/v1/log/export')).text, 'it answered 401'],
    archive: [await archiveOf(server), 'it answered 401'],
    database: [(await query(server.databaseUrl, everything))[0].dump, 'it answered 401'],
    claims: [JSON.stringify(await admin.all('/v1/claims')), 'it answered 401'],
    keys: [JSON.stringify(await admin.all('/v1/keys')), 'revoked_at'],
    answers: [answers, 'cannot be read: 28P01'],
    metrics: [await server.metrics(), 'bad_signature'],
    log: [server.output(), 'ECONNREFUSED'],
  };
  for (const [place, [text, sign]] of Object.entries(places))
    expect({ place, read: text.includes(sign), leaks: leaksIn(text) }).toEqual({ place, read: true, leaks: [] });
  expect(places.metrics[0]).not.toMatch(/tenant|mailer|refusing|blocked/);
  expect(leaksIn(JSON.stringify(system.requests))).toContain('a header of a capability');
});

it('shows no secret when it cannot start', async () => {
  const { databaseUrl } = server;
  const database = { DATABASE_URL: databaseUrl, READBACK_SECRET: server.env.READBACK_SECRET };
  const s3 = (S3_ENDPOINT) => ({
    ...{ ...database, S3_ENDPOINT, S3_BUCKET: 'bucket', AWS_REGION: 'us-east-1', AWS_ACCESS_KEY_ID: 'someone' },
    AWS_SECRET_ACCESS_KEY: secret("S3's secret key"),
    AWS_SESSION_TOKEN: secret("S3's session token"),
  });
  const kafka = (KAFKA_BROKERS) => ({
    ...{ ...database, KAFKA_BROKERS, KAFKA_SASL_MECHANISM: 'plain', KAFKA_SASL_USERNAME: 'someone' },
    KAFKA_SASL_PASSWORD: secret('a SASL password'),
  });
  const word = (what) => secret(`a bad setting: ${what}`);
  const starts = [
    [{ ...database, DATABASE_URL: withPassword(databaseUrl, word('password')) }, /password authentication failed/],
    [{ ...database, DATABASE_URL: `postgres://me:${word('password')}@${closed}/db` }, /ECONNREFUSED/],
    [{ ...database, READBACK_SECRET: word('secret') }, /not the secret/],
    [s3(server.env.S3_ENDPOINT ?? system.url), /object store failed/],
    [s3(`http://me:${word('endpoint')}@${closed}`), /object store failed/],
    [kafka(closed), /Kafka failed/],
    [kafka(`me:${word('broker')}@${closed}`), /KAFKA_BROKERS must be/],
    [database, /not valid YAML/, `providers:\n  a:\n    secret: !${word('YAML')}`],
    [database, /alerts\[0\]\.secret/, `alerts: [{ url: "http://${closed}", secret: "${word('alert')}!" }]`],
    [database, /sources\.a\.url/, `sources: { a: { url: "mysql://me:${word('source')}@${closed}" } }`],
  ];
  await Promise.all(
    starts.map(async ([env, cause, config = ''], at) => {
      const file = join(server.data, `bad-${at}.yaml`);
      await writeFile(file, config);
      const { code, stdout, stderr } = await runOffline(
        { ...server.env, ...env, READBACK_LOG_LEVEL: 'debug' },
        ...['serve', '--port', '0', '--data', server.data, '--config', file],
      );
      expect({ code, stderr, leaks: leaksIn(stdout + stderr) }).toEqual({
        code: 2,
        stderr: expect.stringMatching(cause),
        leaks: [],
      });
    }),
  );
});
