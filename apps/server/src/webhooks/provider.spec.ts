import { Provider } from './provider';

const provider = (settings) =>
  new Provider('mailer', { scheme: 'stripe', secret: 's', provider_id: 'body.id', workspace: 'default', ...settings });

test.each([
  [{ ok: 'body.type ==' }, /^providers\.mailer\.ok: not valid CEL/],
  [{ provider_id: 'data.id' }, /^providers\.mailer\.provider_id: unknown variable data: use body$/],
  [{ scheme: 'standard-webhooks', secret: 'a plain phrase' }, /^providers\.mailer\.secret: must be base64[^"]*it$/],
])('%j is refused at start', (settings, message) => expect(() => provider(settings)).toThrow(message));

test.each([
  [{ id: 7, good: true }, true],
  [{ id: 7, good: true, bad: true }, false],
  [{ id: 7, good: false, bad: false }, undefined],
  [{ id: 7, good: 'yes' }, undefined],
  [{ id: '', good: true }, undefined],
  [null, undefined],
])('the ack of %j has ok %s', (body, ok) =>
  expect(provider({ ok: 'body.good', failed: 'body.bad' }).ackOf(body).ok).toBe(ok),
);
