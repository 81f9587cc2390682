import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { payloadOf, Provider } from './provider';
import { SCHEMES, verify } from './schemes';

const read = (file) => readFileSync(join(process.env.READBACK_TEST_DATA ?? '../shared/data', 'webhooks', file));

test('the Standard Webhooks vector verifies for five minutes either way, and with no byte changed', () => {
  const { secret, id, timestamp, body, signature } = JSON.parse(read('standard-webhooks-vector.json'));
  const scheme = SCHEMES['standard-webhooks'];
  const signed = scheme.read({ 'webhook-id': id, 'webhook-timestamp': `${timestamp}`, 'webhook-signature': signature });
  const check =
    (bytes, skew = 0) =>
    () =>
      verify(scheme, scheme.keyOf(secret), signed, bytes, (timestamp + skew) * 1000);
  for (const skew of [-300, 0, 300]) expect(check(Buffer.from(body), skew)).not.toThrow();
  for (const skew of [-301, 301]) expect(check(Buffer.from(body), skew)).toThrow('timestamp');
  for (let at = 0; at < body.length; at++) expect(check(Buffer.from(body).fill(0, at, at + 1))).toThrow('no signature');
});

test("GitHub's deployment status becomes an ack of its deployment", () => {
  const bytes = read('github/deployment_status.payload.json');
  const provider = new Provider('github', {
    scheme: 'github',
    secret: 's',
    provider_id: 'body.deployment.id',
    ok: "body.deployment_status.state == 'success'",
    failed: "body.deployment_status.state in ['failure', 'error']",
  });
  expect(provider.ackOf(payloadOf(bytes))).toMatchObject({
    provider_id: '145988746',
    ok: true,
    body: JSON.parse(bytes),
  });
});
