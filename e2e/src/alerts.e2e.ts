import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { eventually } from './testing/eventually';
import { startServer } from './testing/server';

const KEY = randomBytes(32);
const SECRET = `whsec_${KEY.toString('base64')}`;
const TOKEN = 'token-in-the-url';

let server;
const received = [];
/** By path: the status to answer with; `silent` never answers. */
const answers = { silent: 'silent', moved: 307, flaky: 500 };
const receiver = createServer(async (request, response) => {
  const [body, path] = [await text(request), request.url.split(/[/?]/)[1]];
  const status = answers[path] ?? 204;
  received.push({ path, status, headers: request.headers, body, alert: JSON.parse(body) });
  if (status !== 'silent') response.writeHead(status, { location: '/elsewhere' }).end();
});

beforeAll(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const to = (path, workspace, status?) => ({
    url: `http://127.0.0.1:${receiver.address().port}/${path}?${TOKEN}`,
    secret: SECRET,
    workspace,
    status,
  });
  const alerts = [
    ...['silent', 'moved', 'healthy'].map((path) => to(path, 'mixed')),
    ...['together', 'apart'].map((name) => to(name, name, ['supported', 'contradicted'])),
    to('flaky', 'flaky'),
  ];
  server = await startServer({ config: { alerts } });
}, 120_000);
afterAll(async () => {
  await server?.stop();
  receiver.close().closeAllConnections();
}, 60_000);

const at = (path) => received.filter((request) => request.path === path);
/** One request for each alert, in the order of the grades: delivery is at least once, and in any order. */
const distinct = (path) =>
  [...new Map(at(path).map((request) => [request.headers['webhook-id'], request])).values()].sort(
    (a, b) => a.alert.data.graded_seq - b.alert.data.graded_seq,
  );
const arrived = (path, count) =>
  eventually(
    () => distinct(path),
    ({ length }) => length >= count,
  );

async function workspace(name) {
  const api = await server.admin.workspace(name);
  await api.apply({ id: 'block', action: { name: 'block' } });
  return api;
}
const claim = (run, summary = 'It is blocked.') => ({ summary, control: 'block', run });
const falseClaim = (run, summary?) => [claim(run, summary), { type: 'run_end', run }];

test('a claim alerts each time it enters a listed status, however its events are batched', async () => {
  const items = [
    ...falseClaim('r'),
    // Another grade with the same status.
    { type: 'action', run: 'r', call_id: 'a', name: 'block' },
    { type: 'result', run: 'r', call_id: 'a', ok: false },
    { type: 'action', run: 'r', call_id: 'b', name: 'block' },
    { type: 'result', run: 'r', call_id: 'b', ok: true },
    { type: 'action', run: 'r', call_id: 'c', name: 'block' },
    { type: 'result', run: 'r', call_id: 'c', ok: true },
    ...falseClaim('last'),
  ];
  await (await workspace('together')).publish(...items);
  const apart = await workspace('apart');
  for (const item of items) await apart.publish(item);

  for (const name of ['together', 'apart']) {
    const alerts = (await arrived(name, 4)).map(({ alert }) => alert);
    expect(alerts.map(({ type, workspace: from, data }) => [from, data.run, data.previous_status, type])).toEqual([
      [name, 'r', 'uncertain', 'claim.contradicted'],
      [name, 'r', 'uncertain', 'claim.contradicted'],
      [name, 'r', 'uncertain', 'claim.supported'],
      [name, 'last', 'uncertain', 'claim.contradicted'],
    ]);
  }
});

test('alerts are signed, follow no redirect, and are not held up by an endpoint that never answers', async () => {
  const api = await workspace('mixed');
  const summary = 'Gesperrt ✓ \0 \ud800';
  await api.publish(...Array.from({ length: 60 }, (_, run) => falseClaim(run, summary)).flat());
  const requests = await arrived('healthy', 60);
  for (const { headers, body, alert } of requests) {
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', KEY).update(signed).digest('base64')}`);
    expect(alert.data).toMatchObject({ summary, findings: [{ code: 'no_action' }] });
  }
  expect((await arrived('silent', 1)).length).toBeLessThan(60);

  await eventually(server.output, (output) => output.includes('redirects are not followed'));
  expect(at('elsewhere')).toEqual([]);
  for (const secret of [TOKEN, KEY.toString('base64')]) expect(server.output()).not.toContain(secret);
});

test('an alert is retried, across a restart, with the same id and body', async () => {
  await (await workspace('flaky')).publish(...falseClaim('r'));
  await eventually(
    () => at('flaky'),
    ({ length }) => length >= 2,
  );
  await server.restart('SIGINT', async () => void (answers.flaky = 200));
  const attempts = await eventually(
    () => at('flaky'),
    (all) => all.at(-1).status === 200,
  );
  expect(new Set(attempts.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(1);
});
