import fc from 'fast-check';
import { requestsFor } from './testing/generated-requests';
import { startServer } from './testing/server';
import { sign } from './testing/signatures';

const SEED = Number(process.env.PROPERTY_SEED ?? 2026);
const RUNS = Number(process.env.PROPERTY_RUNS ?? 15);
const SECRET = `whsec_${btoa('secret'.repeat(4))}`;
const rules = { secret: SECRET, provider_id: 'body.data.id', ok: "body.type == 'sent'", failed: 'body.data.failed' };
const providers = {
  standard: { ...rules, scheme: 'standard-webhooks' },
  stripe: { ...rules, scheme: 'stripe' },
  github: { ...rules, scheme: 'github' },
};

let server;
beforeAll(
  async () =>
    (server = await startServer({ config: { providers }, env: { NODE_OPTIONS: '--max-old-space-size=400' } })),
);
afterAll(() => server.stop());

/** A workspace with something for the routes to find, and the names of it. */
async function furnished() {
  const admin = await server.admin.workspace('generated');
  await admin.apply({
    id: 'c',
    action: { name: 'pay', arguments: { order: '{entity}' } },
    claims_from: { says: '\\S+' },
  });
  const { sha256 } = await admin.ok('PUT', '/v1/artifacts?name=a', 'text');
  const accepted = await admin.publish(
    { type: 'action', run: 'r', call_id: 'a', name: 'pay', arguments: { order: 'a' } },
    { summary: 'Paid.', run: 'r', control: 'c', entity: 'a', cites: [{ artifact: sha256 }] },
    { type: 'question', question: 'Paid?', evidence: [{ artifact: sha256 }] },
  );
  const ids = accepted.map(({ id }) => id);
  const times = ['2026-06-15', '9999-12-31', '0000-01-01', new Date().toISOString()];
  const known = {
    id: [...ids, 'c'],
    run: ['r'],
    control: ['c'],
    sha256: [sha256],
    artifact: [sha256],
    event: ids,
    supersedes: ids,
  };
  return {
    admin,
    known: { ...known, question: ids, as_of: times, from: [...times, 1], to: [...times, 2], name: ['a', 'pay'] },
  };
}

it('answers generated requests for every operation of its OpenAPI document without a failure of its own', async () => {
  const { admin, known } = await furnished();
  const { paths } = await admin.get('/openapi.json');
  const [failures, succeeded] = [[], new Set()];
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      const numRuns = operation.requestBody || operation.parameters.length > 0 ? RUNS : 1;
      for (const { url, body } of fc.sample(requestsFor(path, operation, known), { seed: SEED, numRuns })) {
        // A stream does not end, and a wait is only a pause.
        const leave = new AbortController();
        const response = await fetch(server.url + url.replace(/([?&]wait=)\d[\d.]*[a-z]+/, '$10s'), {
          method: method.toUpperCase(),
          headers: { authorization: `Bearer ${admin.key}`, 'content-type': 'application/json' },
          body: JSON.stringify(body),
          signal: leave.signal,
        });
        if (response.headers.get('content-type')?.includes('event-stream')) leave.abort();
        else await response.arrayBuffer();
        if (response.status >= 500) failures.push(`${response.status} ${method} ${url} ${JSON.stringify(body)}`);
        if (response.ok) succeeded.add(`${method} ${path}`);
      }
    }
  }
  expect(failures).toEqual([]);
  expect(succeeded.size).toBeGreaterThan(25);
  expect(server.output()).not.toContain('a request failed');
  expect(await admin.publish({ summary: 'The ledger goes on.' })).toHaveLength(1);
}, 600_000);

it.each(Object.keys(providers))('records or refuses generated webhooks that are signed as %s', async (provider) => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }),
    fc.constantFrom('sent', true, '\0', '\ud800', 'x'.repeat(513)),
  );
  const payloads = fc
    .oneof(value, fc.record({ type: value, data: fc.record({ id: value, failed: value }) }))
    .map((one) => JSON.stringify(one));
  const bodies = fc.oneof(
    payloads,
    payloads.map((text) => `payload=${encodeURIComponent(text)}`),
    fc.string().map((text) => `payload=%${text}`),
  );
  const statuses = new Set();
  for (const body of fc.sample(bodies, { seed: SEED, numRuns: 2 * RUNS }))
    statuses.add(
      (await server.admin.request('POST', `/v1/webhooks/${provider}`, body, sign[provider](SECRET, body))).status,
    );
  statuses.delete(202);
  expect([...statuses].sort()).toEqual([200, 400]);
});
