// Runs the files that the manual's snippets are taken from.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { Api } from './testing/api';
import { runCommand } from './testing/command';
import { eventually } from './testing/eventually';
import { bareEnv } from './testing/process';
import { startServer } from './testing/server';
import { sign } from './testing/signatures';
import { startSource } from './testing/source';
import { startSystem } from './testing/system-of-record';

const SECRET = btoa('a secret of the manual');
let server, admin, system, shop;

beforeAll(async () => {
  [system, shop] = await Promise.all([
    startSystem(),
    startSource("create table orders as select 'order_7' as id, 'paid' as status, 12 as total"),
  ]);
  system.states.set('card_442', { status: 'blocked' }).set('hook', {});
  const secrets = ['BANK_TOKEN', 'MAILER_SECRET', 'STRIPE_SECRET', 'GITHUB_SECRET', 'HOOK_SECRET'];
  ({ admin } = server = await startServer({
    config: parse(readFileSync('examples/manual/readback.yaml', 'utf8')),
    env: {
      ...Object.fromEntries(secrets.map((name) => [name, SECRET])),
      SHOP_READONLY_URL: shop.readerUrl,
      BANK_URL: system.url,
      HOOK_URL: `${system.url}/ops/hook`,
    },
  }));
  for (const file of ['card-block', 'email-sent'])
    expect(await runCommand(server, 'apply', `examples/manual/${file}.yaml`)).toMatchObject({ code: 0 });
});
afterAll(() => Promise.all([server?.stop(), system?.stop(), shop?.stop()]));

async function deliver(provider, scheme, payload) {
  const body = JSON.stringify(payload);
  const sender = new Api(server.url);
  const { body: ack } = await sender.request('POST', `/v1/webhooks/${provider}`, body, sign[scheme](SECRET, body));
  return (await admin.get(`/v1/events/${ack.id}`)).event;
}

test('the card control derives and verifies a claim, and the SDK snippets run', async () => {
  const run = 'conv-7';
  await admin.publish(
    { type: 'selection', run, name: 'selected_card', entity: 'card_442' },
    { type: 'action', run, call_id: '1', name: 'block_card', arguments: { card_id: 'card_442' } },
    { type: 'result', run, call_id: '1', output: { blocked: true } },
    { type: 'turn', run, turn: 1, role: 'assistant', text: 'Your card card_442 has been blocked.' },
  );
  const env = { ...bareEnv(), READBACK_URL: server.url, READBACK_KEY: server.key };
  const client = promisify(execFile)(process.execPath, ['tools/run-ts.mjs', 'examples/manual/client.ts'], { env });
  const [question] = await eventually(
    () => admin.all('/v1/questions'),
    (open) => open.length > 0,
  );
  await admin.publish({ type: 'answer', question: question.id, choice: 'yes' });
  expect((await client).stdout).toMatch(/five days\.<\/p>\nRefunding\.\n[^]*supported .*card_442 has been blocked/);
});

test('the SQL capability reads an order', async () => {
  await admin.apply({ id: 'paid', verification: { after: [{ capability: 'order_row', expect: { status: 'paid' } }] } });
  const [{ id }] = await admin.publish({ summary: 'It is paid.', control: 'paid', entity: 'order_7' });
  expect(await admin.claimWhen(id, ({ settled }) => settled)).toMatchObject({ level: 'verified' });
});

test("the mailer's bounce contradicts a claim, and an alert says so", async () => {
  const [, , { id }] = await admin.publish(
    { type: 'action', run: 'mail', call_id: '1', name: 'send_email' },
    { type: 'result', run: 'mail', call_id: '1', ok: true, provider_id: 'msg_1' },
    { run: 'mail', control: 'email-sent', summary: 'Sent.' },
  );
  await deliver('mailer', 'standard', { type: 'email.bounced', data: { email_id: 'msg_1' } });
  expect(await admin.get(`/v1/claims/${id}`)).toMatchObject({ findings: [{ code: 'provider_rejected' }] });
  await eventually(() => system.readsOf('hook'), Boolean);
});

test.each([
  ['stripe', { type: 'refund.updated', data: { object: { id: '7', status: 'succeeded' } } }, true],
  ['github', { deployment: { id: 7 }, deployment_status: { state: 'error' } }, false],
])('a delivery of %s becomes an ack', async (provider, payload, ok) => {
  expect(await deliver(provider, provider, payload)).toMatchObject({ provider_id: '7', ok });
});
