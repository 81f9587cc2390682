import { Api } from './testing/api';
import { startServer } from './testing/server';
import { sign } from './testing/signatures';

const [SECRET, OTHER_SECRET] = ['one', 'two'].map((text) => `whsec_${btoa(text.repeat(8))}`);
const rules = {
  secret: SECRET,
  provider_id: 'body.data.id',
  ok: "body.type == 'sent'",
  failed: "body.type == 'bounced'",
};
const PROVIDERS = {
  standard: { ...rules, scheme: 'standard-webhooks' },
  stripe: { ...rules, scheme: 'stripe' },
  github: { ...rules, scheme: 'github' },
  tenant: { ...rules, scheme: 'github', workspace: 'acme' },
};
const SCHEMES = Object.keys(sign);

let server, admin;
beforeAll(async () => {
  ({ admin } = server = await startServer({ config: { providers: PROVIDERS } }));
  await admin.apply(...SCHEMES.map((id) => ({ id, action: { name: 'send' }, acknowledgement: { provider: id } })));
});
afterAll(() => server.stop());

const now = () => Math.floor(Date.now() / 1000);
const payload = (type, id, fields = {}) => JSON.stringify({ type, data: { id }, ...fields });
const deliver = (provider, body, headers = sign[provider](SECRET, body)) =>
  new Api(server.url).request('POST', `/v1/webhooks/${provider}`, body, headers);
const stored = async (delivery) => (await admin.get(`/v1/events/${(await delivery).body.id}`)).event;

async function claimSent(control, provider_id) {
  const call = { run: `${control} ${provider_id}`, call_id: 'c' };
  const [{ id }] = await admin.publish(
    { summary: 'Sent.', control, run: call.run },
    { ...call, type: 'action', name: 'send' },
    { ...call, type: 'result', ok: true, provider_id },
  );
  return () => admin.get(`/v1/claims/${id}`);
}

describe.each(SCHEMES)('%s', (scheme) => {
  test('an ack binds before or after its result, and one that says neither raises nothing', async () => {
    await deliver(scheme, payload('sent', 'early'));
    expect(await (await claimSent(scheme, 'early'))()).toMatchObject({ status: 'supported', level: 'confirmed' });

    const claim = await claimSent(scheme, 'late');
    expect(await stored(deliver(scheme, payload('queued', 'late')))).not.toHaveProperty('ok');
    expect(await claim()).toMatchObject({ status: 'uncertain', findings: [{ code: 'awaiting_acknowledgement' }] });
    await deliver(scheme, payload('bounced', 'late'));
    expect(await claim()).toMatchObject({ status: 'contradicted', findings: [{ code: 'provider_rejected' }] });
  });

  test('the raw bytes are what is signed, and a redelivery at a later time is a duplicate', async () => {
    const body = '\ufeff{ "type":"sent",\r\n "data": {"id": 12345678901234567890, "to": "é\\u0000"} }\n';
    const first = await deliver(scheme, body, sign[scheme](SECRET, body, now() - 100));
    expect(first).toMatchObject({ status: 200, body: { duplicate: false } });
    expect((await deliver(scheme, body)).body).toEqual({ ...first.body, duplicate: true });
    const id = '12345678901234567890';
    expect(await stored(first)).toMatchObject({
      provider: scheme,
      provider_id: id,
      ok: true,
      body: { data: { id, to: 'é\0' } },
    });
  });

  test('a bad signature is a 401 and a metric, and stores nothing', async () => {
    const body = payload('sent', 'unsigned');
    const bad = [{}, sign[scheme](OTHER_SECRET, body), sign[scheme](SECRET, `${body} `)];
    if (scheme !== 'github') bad.push(...[-400, 400].map((skew) => sign[scheme](SECRET, body, now() + skew)));
    for (const headers of bad) expect((await deliver(scheme, body, headers)).status).toBe(401);
    expect(await admin.all('/v1/events', { provider_id: 'unsigned' })).toEqual([]);
    expect((await admin.request('GET', '/metrics')).text).toContain(
      `readback_webhooks_total{scheme="${PROVIDERS[scheme].scheme}",outcome="bad_signature"} ${bad.length}\n`,
    );
  });
});

test('Svix headers do, and one good signature among several is enough', async () => {
  const [body, at] = [payload('sent', 'rotated'), now()];
  const [old, current] = [OTHER_SECRET, SECRET].map((secret) => sign.standard(secret, body, at, 'msg_2', 'svix'));
  const signatures = `v1a,abc ${old['svix-signature']} ${current['svix-signature']}`;
  expect((await deliver('standard', body, { ...current, 'svix-signature': signatures })).status).toBe(200);

  const [first, second] = [OTHER_SECRET, SECRET].map((secret) => sign.stripe(secret, body, at)['stripe-signature']);
  expect((await deliver('stripe', body, { 'stripe-signature': `${first},${second.split(',')[1]}` })).status).toBe(200);
  expect((await deliver('stripe', body, { 'stripe-signature': second.replace('v1=', 'v0=') })).status).toBe(401);
});

test("Stripe's count of pending deliveries does not make a redelivery new", async () => {
  const first = await deliver('stripe', payload('sent', 'retried', { pending_webhooks: 2 }));
  const second = await deliver('stripe', payload('sent', 'retried', { pending_webhooks: 1 }));
  expect(second.body).toEqual({ ...first.body, duplicate: true });
  expect(await admin.all('/v1/events', { type: 'refusal' })).toEqual([]);
});

test('a payload without an id, in a form or past the event limit is kept', async () => {
  const ping = await stored(deliver('github', '{"type":"sent"}'));
  expect(ping).toEqual({
    type: 'ack',
    provider: 'github',
    provider_id: expect.stringMatching(/^unidentified:/),
    body: { type: 'sent' },
  });
  const form = String(new URLSearchParams({ payload: payload('sent', 'a b+é') }));
  expect(await stored(deliver('github', form))).toMatchObject({ provider_id: 'a b+é', ok: true });

  const text = 'x'.repeat(2_000_000);
  const large = await stored(deliver('github', payload('bounced', 'large', { text })));
  expect(large).toMatchObject({ provider_id: 'large', ok: false });
  expect((await admin.request('GET', `/v1/artifacts/${large.cites[0].artifact}`)).text).toContain(text);
  expect((await deliver('github', 'no JSON')).body.code).toBe('invalid_json');
});

test('a provider serves its own workspace, which metrics do not name', async () => {
  const acme = await admin.workspace('acme');
  const body = payload('sent', 'theirs');
  const headers = sign.github(SECRET, body);
  await deliver('tenant', body, headers);
  expect(await acme.all('/v1/events', { type: 'ack' })).toMatchObject([{ publisher: 'tenant', authority: 'observed' }]);
  expect(await admin.all('/v1/events', { provider_id: 'theirs' })).toEqual([]);
  expect((await deliver('constructor', body, headers)).status).toBe(404);
  expect((await admin.request('GET', '/metrics')).text).not.toMatch(/tenant|acme/);
});
