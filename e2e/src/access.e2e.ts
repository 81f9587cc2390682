import { randomUUID } from 'node:crypto';
import { Api } from './testing/api';
import { eventually } from './testing/eventually';
import { furnish } from './testing/furnish';
import { serveAll, startServer } from './testing/server';
import { startSource } from './testing/source';

/*
 * Who gets what, as the contract's table of roles has it. `:name` is the id of something in the workspace, and
 * `foreign` is the admin of another. After a status, `+` says that the answer holds what any key of the workspace may
 * read, and `*` that it holds what an agent may not. With neither, it holds no text of the workspace.
 */
const TABLE = `
verb target                                          none revoked foreign agent observer reviewer reader admin
GET /                                                200  200     200     200   200      200      200    200
GET /console/:script                                 200  200     200     200   200      200      200    200
GET /docs                                            200  200     200     200   200      200      200    200
GET /docs/:docsFile                                  200  200     200     200   200      200      200    200
GET /openapi.json                                    200  200     200     200   200      200      200    200
GET /healthz                                         200  200     200     200   200      200      200    200
GET /readyz                                          200  200     200     200   200      200      200    200
GET /metrics                                         200  200     200     200   200      200      200    200
GET /v1/whoami                                       401  401     200     200   200      200      200    200
GET /v1/claims                                       401  401     200     200+  200+     200+     200+   200+
GET /v1/claims?q=blocked&view=:replay                401  401     404     200+  200+     200+     200+   200+
GET /v1/claims/:claim                                401  401     404     200+  200+     200+     200+   200+
GET /v1/claims/:claim/history                        401  401     404     200+  200+     200+     200+   200+
POST /v1/claims/:claim/verify?wait=60s               401  401     404     200+  200+     200+     403    200+
GET /v1/events                                       401  401     200     200+  200*     200*     200*   200*
GET /v1/events?view=:replay                          401  401     404     200+  200*     200*     200*   200*
GET /v1/events?provider_id=:providerId               401  401     200     200   200*     200*     200*   200*
GET /v1/events?type=refusal                          401  401     200     200+  200*     200*     200*   200*
GET /v1/events/:ownTurn                              401  401     404     200+  200+     200+     200+   200+
GET /v1/events/:ownAnswer                            401  401     404     200+  200+     200+     200+   200+
GET /v1/events/:ownRefused                           401  401     404     200+  200+     200+     200+   200+
GET /v1/events/:turn                                 401  401     404     403   200*     200*     200*   200*
GET /v1/events/:turn?view=:replay                    401  401     404     403   200*     200*     200*   200*
GET /v1/events/:peerTurn                             401  401     404     403   200*     200*     200*   200*
GET /v1/events/:peerAnswer                           401  401     404     403   200*     200*     200*   200*
GET /v1/events/:peerRefused                          401  401     404     403   200*     200*     200*   200*
GET /v1/events/:peerExploration                      401  401     404     403   200*     200*     200*   200*
GET /v1/events/:ownTurn/receipt                      401  401     404     200+  200+     200+     200+   200+
GET /v1/events/:turn/receipt                         401  401     404     403   200*     200*     200*   200*
GET /v1/events/stream?after_seq=-1                   401  401     200     200+  200*     200*     200*   200*
GET /v1/runs                                         401  401     200     403   200+     200+     200+   200+
GET /v1/runs/:run                                    401  401     404     403   200*     200*     200*   200*
GET /v1/overview                                     401  401     200     403   200+     200+     200+   200+
GET /v1/overview/regraded?since_seq=:claimSeq        401  401     200     403   200+     200+     200+   200+
GET /v1/provenance/:claim                            401  401     404     200+  200*     200*     200*   200*
GET /v1/provenance/:claim?format=prov                401  401     404     200+  200*     200*     200*   200*
GET /v1/provenance/:claim?format=dot&view=:replay    401  401     404     200+  200*     200*     200*   200*
GET /v1/provenance/:artifact?direction=dependents    401  401     404     200+  200*     200*     200*   200*
GET /v1/artifacts                                    401  401     200     200+  200*     200*     200*   200*
GET /v1/artifacts?sha256=:artifact                   401  401     200     200   200*     200*     200*   200*
GET /v1/artifacts/:ownArtifact                       401  401     404     200+  200+     200+     200+   200+
GET /v1/artifacts/:artifact                          401  401     404     403   200*     200*     200*   200*
HEAD /v1/artifacts/:artifact                         401  401     404     403   200*     200*     200*   200*
PUT /v1/artifacts                                    401  401     200     200   200      403      403    200
GET /v1/questions?status=all                         401  401     200     200+  200*     200*     200*   200*
GET /v1/questions/:ownQuestion                       401  401     404     200+  200+     200+     200+   200+
GET /v1/questions/:peerQuestion?wait=1s              401  401     404     403   200*     200*     200*   200*
GET /v1/log/key                                      401  401     200     200   200      200      200    200
GET /v1/log/checkpoint                               401  401     200     200   200      200      200    200
GET /v1/log/consistency?from=1                       401  401     200     200   200      200      200    200
GET /v1/log/export                                   401  401     200     403   200*     200*     200*   200*
POST /v1/log/audit                                   401  401     200     403   403      403      200    200
GET /v1/definitions                                  401  401     200     403   200*     200*     200*   200*
GET /v1/definitions/:controlKind/:control/:one       401  401     404     403   200*     200*     200*   200*
GET /v1/definitions/:metricKind/:metric/:one         401  401     404     200+  200+     200+     200+   200+
POST /v1/definitions                                 401  401     200     403   403      403      403    200
GET /v1/templates                                    401  401     200     200+  200+     200+     200+   200+
GET /v1/packets                                      401  401     200     200+  200+     200+     200+   200+
GET /v1/packets/:packet                              401  401     404     200+  200+     200+     200+   200+
POST /v1/packets                                     401  401     404     200+  200+     403      403    200+
POST /v1/packets/:packet/rerun                       401  401     404     200+  200+     200+     200+   200+
GET /v1/packets/:packet/reruns                       401  401     404     200+  200+     200+     200+   200+
POST /v1/explore                                     401  401     403     200+  200+     403      403    200+
GET /v1/replays                                      401  401     200     403   200+     200+     200+   200+
GET /v1/replays/:replay                              401  401     404     403   200+     200+     200+   200+
POST /v1/replays                                     401  401     202     403   403      403      202    202
DELETE /v1/replays/:readersReplay                    401  401     404     403   403      403      200    200
DELETE /v1/replays/:adminsReplay                     401  401     404     403   403      403      403    200
POST /v1/evidence                                    401  401     200     200   200      200      200    200
POST /v1/traces                                      401  401     200     200   200      403      403    200
POST /v1/webhooks/:provider                          401  401     401     401   401      401      401    401
GET /v1/keys                                         401  401     200     403   403      403      403    200*
POST /v1/keys                                        401  401     201     403   403      403      403    201
DELETE /v1/keys/:spareKey                            401  401     404     403   403      403      403    200
POST /v1/workspaces                                  401  401     403     403   403      403      403    201
GET /mcp                                             401  401     405     405   405      405      405    405
DELETE /mcp                                          401  401     405     405   405      405      405    405
POST /mcp                                            401  401     200     200   200      200      200    200
TOOL evidence_ingest                                 401  401     200     200   200      200      403    200
TOOL evidence.ingest                                 401  401     200     200   200      200      403    200
TOOL evidence_search                                 401  401     200     200+  200+     200+     200+   200+
TOOL claim_get                                       401  401     404     200+  200+     200+     200+   200+
TOOL ask                                             401  401     409     200   200      403      403    200
TOOL metric_list                                     401  401     200     200+  200+     200+     200+   200+
TOOL measure                                         401  401     404     200+  200+     403      403    200+
POST /v1/rebuild                                     401  401     202     403   403      403      403    202
GET /v1/rebuild                                      401  401     200     403   200      200      200    200
`;

const [[, , ...HOLDERS], ...LINES] = TABLE.trim()
  .split('\n')
  .map((line) => line.split(/ +/));
const ROWS = LINES.map(([verb, target, ...cells]) => [`${verb} ${target}`, ...cells]);
const TOOL_STATUSES = { forbidden: 403, not_found: 404, unknown_evidence: 409 };
const MCP_HEADERS = { accept: 'application/json, text/event-stream' };

let server, source, keys, ids, bodies;

beforeAll(async () => {
  source = await startSource(`create table visits as select now() as at, now() as ingested_at, 'SHARED-page' as page`);
  server = await startServer({
    config: {
      sources: { shop: { url: source.readerUrl, explore: true } },
      capabilities: { feed: { method: 'event', publisher: 'bot' } },
      providers: { mailer: { scheme: 'github', secret: randomUUID(), provider_id: 'body.id' } },
    },
  });
  const { admin } = server;
  const gone = await admin.as('admin', 'gone');
  await admin.ok('DELETE', `/v1/keys/${(await gone.get('/v1/whoami')).id}`);
  keys = {
    none: new Api(server.url),
    revoked: gone,
    foreign: await (await admin.workspace('elsewhere')).as('admin', 'foreigner'),
    // An agent gains nothing by having the name of trusted code.
    agent: await admin.as('agent', 'bot'),
    observer: await admin.as('observer', 'bot'),
    reviewer: await admin.as('reviewer'),
    reader: await admin.as('reader'),
    admin,
  };
  const { measurement, ...furnished } = await furnish(keys);
  const replayOf = async (api) => (await api.ok('POST', '/v1/replays', { name: 'spare', as_of_seq: 1 })).name;
  ids = {
    ...furnished,
    ...{ docsFile: 'start.js', provider: 'mailer', controlKind: 'control', metricKind: 'metric', one: 1 },
    script: /console\/([^"]+\.js)/.exec((await admin.request('GET', '/')).text)[1],
    spareKey: async () => (await admin.ok('POST', '/v1/keys', { name: 'spare', role: 'agent' })).id,
    readersReplay: () => replayOf(keys.reader),
    adminsReplay: () => replayOf(admin),
  };
  const batch = { items: [{ summary: 'Noted.' }] };
  bodies = {
    'PUT /v1/artifacts': 'bytes',
    'POST /v1/definitions': { controls: [{ id: 'new', action: { name: 'new' } }] },
    'POST /v1/packets': measurement,
    'POST /v1/explore': { source: 'shop', sql: 'select page from visits' },
    'POST /v1/replays': { name: 'new', as_of_seq: 1 },
    'POST /v1/evidence': batch,
    'POST /v1/traces': { resourceSpans: [] },
    'POST /v1/webhooks/:provider': { id: 'unsigned' },
    'POST /v1/keys': { name: 'new', role: 'agent' },
    'POST /v1/workspaces': { name: 'new' },
    'POST /mcp': { jsonrpc: '2.0', id: 1, method: 'tools/list' },
    'TOOL evidence_ingest': batch,
    'TOOL evidence.ingest': batch,
    'TOOL claim_get': { id: ids.claim },
    'TOOL ask': { question: 'May I?', evidence: [{ event: ids.ownTurn }], wait: '1ms' },
    'TOOL measure': measurement,
  };
});
afterAll(() => Promise.all([server?.stop(), source?.stop()]));

const mcp = (api, method, params?) =>
  api.request('POST', '/mcp', { jsonrpc: '2.0', id: 1, method, params }, MCP_HEADERS);

async function callTool(api, name, input) {
  const answer = await mcp(api, 'tools/call', { name, arguments: input });
  const { isError, structuredContent } = answer.body.result ?? {};
  return { ...answer, status: isError ? TOOL_STATUSES[structuredContent.code] : answer.status };
}

/** The stream up to a claim that is published after it opens. */
async function readStream({ url, key }, path) {
  const response = await fetch(url + path, { headers: key ? { authorization: `Bearer ${key}` } : {} });
  const summary = randomUUID();
  await Promise.all([keys.admin.publish({ summary }), keys.foreign.publish({ summary })]);
  let text = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    if ((text += chunk).includes(summary)) break;
  }
  return { status: response.status, headers: response.headers, text };
}

async function send(api, request) {
  const [method, template] = request.split(' ');
  if (method === 'TOOL') return callTool(api, template, bodies[request]);
  let path = template;
  for (const [slot, name] of template.matchAll(/:(\w+)/g))
    path = path.replace(slot, typeof ids[name] === 'function' ? await ids[name]() : ids[name]);
  if (path.startsWith('/v1/events/stream')) return readStream(api, path);
  return api.request(method, path, bodies[request], path === '/mcp' ? MCP_HEADERS : {});
}

async function outcomeOf(api, request) {
  const { status, headers, text } = await send(api, request);
  const shown = text + JSON.stringify([...headers]);
  return `${status}${/PRIVATE-/.test(shown) ? '*' : /SHARED-/.test(shown) ? '+' : ''}`;
}

it('has a row for every route and every MCP tool', async () => {
  const { paths } = await keys.none.get('/openapi.json');
  const { tools } = (await mcp(keys.admin, 'tools/list')).body.result;
  const served = [
    ...Object.keys(paths).flatMap((path) => Object.keys(paths[path]).map((verb) => `${verb.toUpperCase()} ${path}`)),
    ...tools.map(({ name }) => `TOOL ${name}`),
  ];
  const shapeOf = (request) => request.replace(/\?.*/, '').replace(/:\w+|\{\w+\}/g, '_');
  const listed = new Set(ROWS.map(([request]) => shapeOf(request)));
  expect(served.length).toBeGreaterThan(50);
  expect(served.filter((request) => !listed.has(shapeOf(request)))).toEqual([]);
});

it.each(ROWS)('%s', async (request, ...expected) => {
  const outcomes = {};
  for (const holder of HOLDERS) outcomes[holder] = await outcomeOf(keys[holder], request);
  expect(outcomes).toEqual(Object.fromEntries(HOLDERS.map((holder, at) => [holder, expected[at]])));
});

it('lets each role publish the types of the contract, and no others', async () => {
  const call = { run: 'roles', call_id: 'c' };
  const items = {
    claim: { summary: 's' },
    turn: { run: 'roles', turn: 1, role: 'user', text: '' },
    selection: { run: 'roles', name: 'n', entity: 'e' },
    action: { ...call, name: 'n' },
    result: call,
    decision: { summary: 's', outcome: 'held', rule: { id: 'r' } },
    ack: { provider: 'p', provider_id: 'i', ok: true },
    approval: { ...call, approved: true, by: 'b' },
    state: { entity: 'e', state: {}, event_ts: '2026-01-01T00:00:00Z' },
    run_end: { run: 'roles' },
    question: { question: 'q', evidence: [{ url: 'https://example.org' }] },
    answer: { question: '0'.repeat(64), text: 't' },
    verification: { claim: ids.claim, outcome: 'match' },
    key: { key_id: 'k', name: 'n', role: 'admin', hash: '0'.repeat(64) },
  };
  const types = Object.keys(items);
  const expected = {
    agent: 'claim turn selection action result decision question',
    observer: 'claim turn selection action result decision ack approval state run_end question',
    reviewer: 'claim decision approval answer',
    reader: '',
    admin: 'claim turn selection action result decision ack approval state run_end question answer',
  };
  for (const role of Object.keys(expected)) {
    const { rejected } = await keys[role].ok(
      'POST',
      '/v1/evidence',
      types.map((type) => ({ type, ...items[type] })),
    );
    const allowed = types.filter((_, at) => !rejected.some(({ index, code }) => index === at && code === 'forbidden'));
    expect([role, allowed.join(' ')]).toEqual([role, expected[role]]);
  }
});

it("lets no other workspace correct, answer, cite or read back what is this one's", async () => {
  const { foreign, admin } = keys;
  await foreign.apply({ id: 'peek', verification: { after: [{ capability: 'feed', expect: { status: 'blocked' } }] } });
  const { accepted, rejected } = await foreign.ok('POST', '/v1/evidence', [
    { summary: 'Not so.', supersedes: ids.claim },
    { type: 'answer', question: ids.ownQuestion, text: 'No.' },
    { summary: 'It says so.', cites: [{ artifact: ids.artifact, quote: 'bytes' }, { event: ids.turn }] },
    { summary: 'Blocked.', control: 'peek', entity: 'card_1' },
  ]);
  expect(rejected.map(({ code }) => code)).toEqual(['unknown_claim', 'unknown_question']);
  const [citing, peeking] = accepted.map(({ id }) => id);
  expect((await foreign.get(`/v1/claims/${citing}`)).findings).toMatchObject([
    { code: 'untraceable', message: expect.stringMatching(/artifact .* is not in the ledger; the event .* is not in/) },
  ]);
  const peeked = await foreign.claimWhen(peeking, ({ checks }) => checks[0].outcome);
  expect(peeked).toMatchObject({ status: 'uncertain', checks: [{ outcome: 'inconclusive' }] });
  expect((await admin.request('GET', '/v1/log/export')).text).not.toContain('foreigner');
});

it('gives a workspace name to one of those who ask at once', async () => {
  const answers = await Promise.all([1, 2, 3].map(() => keys.admin.request('POST', '/v1/workspaces', { name: 'one' })));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
});

describe('two admins on two api processes', () => {
  let second;
  beforeAll(async () => {
    const { env, data, databaseUrl } = server;
    const roles = env.KAFKA_BROKERS ? 'api' : 'api,projector';
    [second] = await serveAll([['--data', data, '--roles', roles]], { ...env, DATABASE_URL: databaseUrl });
  });
  afterAll(() => second?.end());

  it.each([
    ['each other', [1, 0], [200, 401]],
    ['themselves', [0, 1], [200, 409]],
  ])('who revoke %s at once leave one key', async (whom, targets, statuses) => {
    for (let round = 0; round < 4; round++) {
      const first = await keys.admin.workspace(`${whom.replace(' ', '-')}-${round}`);
      const admins = [first, new Api(second.url, (await first.as('admin')).key)];
      const whoami = () => Promise.all(admins.map((api) => api.request('GET', '/v1/whoami')));
      const known = await whoami();
      const answers = await Promise.all(
        admins.map((api, at) => api.request('DELETE', `/v1/keys/${known[targets[at]].body.id}`)),
      );
      expect(answers.map(({ status }) => status).sort()).toEqual(statuses);
      const left = await eventually(whoami, (both) => both.some(({ status }) => status === 401));
      expect(left.map(({ status }) => status).sort()).toEqual([200, 401]);
    }
  });
});

it('answers an unknown key, an unknown route and a malformed path with a problem', async () => {
  const bodyOf = async (api, path) => (await api.request('GET', path)).body;
  expect(await bodyOf(new Api(server.url, 'rb_unknown'), '/v1/claims')).toMatchObject({ code: 'unauthorized' });
  expect(await bodyOf(keys.none, '/v1/nothing')).toMatchObject({ status: 404, code: 'not_found' });
  expect(await bodyOf(keys.admin, '/v1/runs/%E0%A4%A')).toMatchObject({ status: 400 });
});
