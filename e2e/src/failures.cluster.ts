import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStack } from './stack/stack';
import { Api } from './testing/api';
import { eventually } from './testing/eventually';
import { ADMIN_KEY, openInstallation, operate } from './testing/installation';
import { whenReady } from './testing/server';
import { startSystem } from './testing/system-of-record';

const WORKSPACES = ['north', 'south', 'east', 'west'];
const DATABASE_AWAY_MS = 20_000;
const PACE_MS = 100;
const RECOVERY_MS = 90_000;
const CONTROL = { id: 'blocked', verification: { after: [{ capability: 'card', expect: { status: 'active' } }] } };

let stack, site, bank;

// All of it runs over TLS with SASL.
beforeAll(async () => {
  [stack, bank] = await Promise.all([startStack({ secure: true }), startSystem()]);
  const { brokers, mechanism, username, password, caFile } = stack.kafka.secure;
  site = await openInstallation(stack.env, {
    KAFKA_BROKERS: brokers,
    KAFKA_SASL_MECHANISM: mechanism,
    KAFKA_SASL_USERNAME: username,
    KAFKA_SASL_PASSWORD: password,
    KAFKA_TLS_CA_FILE: caFile,
    READBACK_LEDGER_WAIT: undefined,
  });
});
afterAll(async () => {
  await site?.close();
  bank?.stop();
  await stack?.stop();
});

it('refuses a wrong password and a certificate that it has no reason to trust', async () => {
  const failureOf = (env) => site.start('api', { env }).catch(({ message }) => message);
  const [password, certificate] = await Promise.all([
    failureOf({ KAFKA_SASL_PASSWORD: 'not-the-password' }),
    failureOf({ KAFKA_TLS_CA_FILE: '' }),
  ]);
  expect(password).toMatch(/authentication failed/i);
  expect(password).not.toContain('not-the-password');
  expect(certificate).toMatch(/self-signed certificate/);
});

/** Publishes new claims until it is stopped, and notes each answer. */
function publisher(api: Api, workspace: string) {
  const answers: { status: number; accepted?: { id: string; seq?: number; duplicate?: boolean }[] }[] = [];
  let going = true;
  const done = (async () => {
    for (let n = 0; going; n++, await sleep(PACE_MS)) {
      const items = [0, 1, 2].map((at) => ({
        summary: `${api.url} ${n} ${at}`,
        ...(workspace === 'north' && at === 0 && { control: CONTROL.id, entity: 'probe' }),
      }));
      const { status, body } = await api.request('POST', '/v1/evidence', items);
      answers.push({ status, accepted: body.accepted });
    }
  })();
  return { workspace, answers, stop: () => ((going = false), done) };
}

it('loses and repeats nothing when a projector is killed, the broker restarts and the database is away', async () => {
  const config = join(site.data, 'readback.yaml');
  const card = { method: 'api', url: `${bank.url}/cards/{entity}`, workspace: 'north' };
  await writeFile(config, JSON.stringify({ capabilities: { card } }));
  const roles = ['projector', 'projector', 'api', 'api', 'verifier', 'verifier'];
  const [doomed, ...others] = await Promise.all(roles.map((role) => site.start(role, { args: ['--config', config] })));
  await Promise.all([doomed, ...others].map(whenReady));
  const urls = others.slice(1, 3).map(({ url }) => url);
  const admins = {};
  for (const name of WORKSPACES) admins[name] = await new Api(urls[0], ADMIN_KEY).workspace(name);
  await admins.north.apply(CONTROL);

  const publishers = WORKSPACES.flatMap((name) => urls.map((url) => publisher(new Api(url, admins[name].key), name)));
  const counts = (status) => publishers.map(({ answers }) => answers.filter((one) => one.status === status).length);
  /** Resolves once every publisher has had that answer a few more times. */
  const allGet = (status) => {
    const before = counts(status);
    return eventually(
      () => counts(status),
      (now) => now.every((count, at) => count >= before[at] + 3),
      RECOVERY_MS,
    );
  };
  try {
    await allGet(200);
    await doomed.end('SIGKILL');
    await allGet(200);
    others.push(await site.start('projector'));
    await stack.kafka.kill();
    await stack.kafka.start();
    await allGet(200);

    const unavailable = counts(503);
    await stack.postgres.stop();
    await Promise.all([allGet(202), sleep(DATABASE_AWAY_MS)]);
    await allGet(202);
    expect(counts(503)).toEqual(unavailable);
    expect((await new Api(urls[0], 'a-key-never-seen').request('POST', '/v1/evidence', [])).status).toBe(503);
    await stack.postgres.start();
    await allGet(200);
  } finally {
    await Promise.all(publishers.map(({ stop }) => stop()));
  }

  const answers = publishers.flatMap(({ answers }) => answers);
  expect(answers.filter(({ status }) => ![200, 202, 503].includes(status))).toEqual([]);
  for (const name of WORKSPACES) {
    const acknowledged = publishers.flatMap(({ workspace, answers }) =>
      workspace === name ? answers.flatMap(({ accepted }) => accepted ?? []) : [],
    );
    const { entries, seqs } = await eventually(
      async () => {
        const entries = await admins[name].all('/v1/events', { limit: 1000 });
        return { entries, seqs: new Map(entries.map(({ id, seq }) => [id, seq])) };
      },
      ({ seqs }) => acknowledged.every(({ id }) => seqs.has(id)),
    );
    expect([...seqs.values()]).toEqual(entries.map((_, seq) => seq));
    expect(
      acknowledged.filter(({ id, seq, duplicate }) => duplicate || (seq ?? seqs.get(id)) !== seqs.get(id)),
    ).toEqual([]);
  }
  await eventually(
    () => admins.north.all('/v1/claims', { status: 'uncertain', limit: 1000 }),
    (claims) => claims.length === 0,
    RECOVERY_MS,
  );
  await Promise.all(others.map(whenReady));
  expect(await operate(site.env, 'audit', '--data', site.data)).toMatchObject({ code: 0 });
}, 400_000);
