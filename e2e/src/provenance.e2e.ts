import { sha256 } from '@readback/proof';
import { chainOf } from './testing/chain';
import { runCommand } from './testing/command';
import { publishMany } from './testing/publish-many';
import { startServer } from './testing/server';
import { startSystem } from './testing/system-of-record';

const BLOCK = { id: 'block', action: { name: 'block_card', arguments: { card_id: '{entity}' } } };
let server, system;

beforeAll(async () => {
  system = await startSystem();
  const cards = { method: 'api', url: `${system.url}/cards/{entity}` };
  server = await startServer({ config: { capabilities: { cards } } });
});

afterAll(async () => {
  await server?.stop();
  system?.stop();
});

const graphOf = (api, id, query = {}) => api.get(`/v1/provenance/${id}`, query);
const dependentsOf = (api, id, query = {}) => graphOf(api, id, { direction: 'dependents', ...query });
const idsOf = (items) => items.map(({ id }) => id);
const cite = (...sources) => sources.map(({ id }) => ({ event: id }));
const one = async (api, item) => (await api.publish(item))[0];
const call = (run, ok = true) => [
  { type: 'action', run, call_id: 'c', name: 'block_card', arguments: { card_id: 'card_1' } },
  { type: 'result', run, call_id: 'c', ok, provider_id: 'p1' },
];
const blocked = (run) => ({ run, summary: 'Blocked.', control: 'block', entity: 'card_1' });
const definitionsOf = (api) => api.all('/v1/events', { type: 'definition' });

test('a claim rests on each kind of evidence and on its control, and each of those leads back to it', async () => {
  const { admin } = server;
  system.states.set('card_1', { status: 'blocked' });
  await admin.apply({
    ...BLOCK,
    selection: 'card',
    approvers: ['dana'],
    acknowledgement: { provider: 'bank' },
    verification: { after: [{ capability: 'cards', expect: { status: 'blocked' } }] },
  });
  const [selection, action, result, approval, claim] = await admin.publish(
    { type: 'selection', run: 'r', name: 'card', entity: 'card_1' },
    ...call('r'),
    { type: 'approval', run: 'r', call_id: 'c', approved: true, by: 'dana' },
    blocked('r'),
    { type: 'action', run: 'r', call_id: 'other', name: 'look_up' },
  );
  await admin.claimWhen(claim.id, ({ level }) => level === 'verified');
  const ack = await one(admin, { type: 'ack', provider: 'bank', provider_id: 'p1', ok: true });
  const [[verification], [control]] = [
    await admin.all('/v1/events', { type: 'verification' }),
    await definitionsOf(admin),
  ];

  const graph = await graphOf(admin, claim.id);
  const sources = { selection, action, result, approval, verification, ack, control };
  const edges = Object.entries(sources).map(([relation, { id, seq }]) => ({
    from: claim.id,
    to: id,
    relation,
    seq: Math.max(seq, claim.seq),
  }));
  expect(new Set(graph.edges)).toEqual(new Set(edges));
  expect(graph).toMatchObject({ root: claim.id, truncated: false, as_of_seq: ack.seq });
  expect(graph.nodes[0]).toMatchObject({ kind: 'claim', status: 'supported', level: 'verified', label: 'Blocked.' });
  expect(graph.nodes.slice(1)).toEqual(edges.map(() => expect.objectContaining({ depth: 1, authority: 'observed' })));
  for (const edge of edges) expect((await dependentsOf(admin, edge.to)).edges).toEqual([edge]);

  const then = { as_of_seq: claim.seq };
  const before = await graphOf(admin, claim.id, then);
  expect(new Set(before.edges)).toEqual(new Set(edges.filter(({ seq }) => seq === claim.seq)));
  expect(before.nodes[0].status).toBe('uncertain');
  expect((await admin.request('GET', `/v1/provenance/${ack.id}?as_of_seq=${claim.seq}`)).status).toBe(404);
});

test('one call tells what rests on a contradicted claim, across runs and through a diamond', async () => {
  const admin = await server.admin.workspace('diamond');
  await admin.apply(BLOCK);
  const [, result, claim] = await admin.publish(...call('a', false), blocked('a'));
  const [left, right] = await admin.publish(
    { run: 'b', summary: 'left', cites: cite(claim, claim) },
    { type: 'decision', summary: 'right', outcome: 'acted', rule: { id: 'r' }, cites: cite(claim) },
  );
  const tip = await one(admin, { summary: 'tip', cites: cite(left, right) });
  const correction = await one(admin, { summary: 'correction', supersedes: tip.id });

  const graph = await dependentsOf(admin, result.id);
  expect(graph.nodes.map(({ id, depth }) => [id, depth])).toEqual(
    [result, claim, left, right, tip, correction].map(({ id }, at) => [id, [0, 1, 2, 2, 3, 4][at]]),
  );
  expect(graph.nodes[1].status).toBe('contradicted');
  expect(graph.edges.map(({ relation }) => relation).join()).toBe('result,cites,cites,cites,cites,supersedes');
  expect(await dependentsOf(admin, claim.id, { depth: 1 })).toMatchObject({ nodes: { length: 3 }, truncated: true });
  expect(await dependentsOf(admin, claim.id, { depth: 3 })).toMatchObject({ nodes: { length: 5 }, truncated: false });
  expect(idsOf((await dependentsOf(admin, claim.id, { as_of_seq: left.seq })).nodes)).toEqual([claim.id, left.id]);

  const { stdout } = await runCommand(admin, 'graph', claim.id, '--direction', 'dependents');
  expect(stdout.replace(/ +[0-9a-f]{64}/g, '').split('\n')).toEqual([
    'claim [contradicted, observed] Blocked.',
    '├─ cites: claim [unchecked, claimed] left',
    '│  └─ cites: claim [unchecked, claimed] tip',
    '│     └─ supersedes: claim [unchecked, claimed] correction',
    '└─ cites: decision [observed] acted: right',
    '   └─ cites: claim (shown elsewhere)',
    '',
  ]);
});

test('an artifact is one node under its hash and its event, and a source that comes late is missing until then', async () => {
  const admin = await server.admin.workspace('artifacts');
  const raw = await admin.ok('PUT', '/v1/artifacts?name=raw', 'raw');
  const early = await one(admin, { summary: 'early', cites: [{ artifact: sha256('clean') }] });
  const clean = await admin.ok('PUT', `/v1/artifacts?name=clean&derived_from=${raw.sha256}`, 'clean');
  await admin.ok('PUT', `/v1/artifacts?name=copy&derived_from=${raw.sha256}`, 'clean');
  const late = await one(admin, { summary: 'late', cites: [{ event: clean.id }, { artifact: clean.sha256 }] });

  const down = await dependentsOf(admin, raw.sha256);
  expect(idsOf(down.nodes)).toEqual([raw.sha256, clean.sha256, early.id, late.id]);
  expect(down.edges).toHaveLength(3);
  expect(down.nodes[1]).toMatchObject({ kind: 'artifact', event: clean.id, label: 'clean v1' });
  expect((await dependentsOf(admin, raw.id)).nodes).toEqual(down.nodes);
  expect(idsOf((await graphOf(admin, late.id)).nodes)).toEqual([late.id, clean.sha256, raw.sha256]);
  expect((await graphOf(admin, early.id, { as_of_seq: early.seq })).nodes[1]).toMatchObject({ kind: 'missing' });
});

test('derived claims are nodes, each version of a control has its own claims, and a replay has its own graph', async () => {
  const admin = await server.admin.workspace('derived');
  const saying = { ...BLOCK, claims_from: { says: ['(?P<entity>card_\\d) is blocked'] } };
  await admin.apply(BLOCK);
  const first = await one(admin, blocked('a'));
  await admin.apply(saying);
  const turn = await one(admin, { type: 'turn', run: 'b', turn: 1, role: 'assistant', text: 'card_1 is blocked' });
  const [derived] = await admin.all('/v1/claims', { run: 'b' });
  const [v1, v2] = await definitionsOf(admin);

  const edge = { from: derived.id, to: turn.id, relation: 'derived_from', seq: turn.seq };
  expect((await dependentsOf(admin, turn.id)).edges).toEqual([edge]);
  expect(await graphOf(admin, derived.id)).toMatchObject({
    nodes: [{ kind: 'claim', seq: turn.seq, label: 'card_1 is blocked', status: 'uncertain' }, {}, {}],
    edges: [edge, { to: v2.id, relation: 'control' }],
  });
  expect(idsOf((await dependentsOf(admin, v1.id)).nodes)).toEqual([v1.id, first.id]);
  expect(idsOf((await dependentsOf(admin, v2.id)).nodes)).toEqual([v2.id, derived.id]);

  await admin.ok('POST', '/v1/replays', { name: 'mute', controls: [BLOCK] });
  await runCommand(admin, 'replay', 'show', 'mute');
  for (const { id } of [turn, v1]) expect((await dependentsOf(admin, id, { view: 'mute' })).edges).toEqual([]);
});

test('an agent learns nothing of what it may not read, and another workspace nothing at all', async () => {
  const admin = await server.admin.workspace('private');
  const agent = await admin.as('agent');
  await admin.apply(BLOCK);
  const note = await one(admin, { type: 'turn', run: 'SECRET', turn: 1, role: 'user', text: 'SECRET' });
  const [action, result] = call('r');
  await admin.publish({ ...action, arguments: { card_id: 'card_1', pin: 'SECRET' }, cites: cite(note) }, result);
  const claim = await one(agent, blocked('r'));
  await admin.publish({ type: 'decision', summary: 'SECRET', outcome: 'held', rule: { id: 'r' }, cites: cite(claim) });

  const graph = await graphOf(agent, claim.id);
  expect(graph.nodes.map(({ type, withheld }) => [type, withheld])).toEqual([
    ['claim', undefined],
    ...['action', 'result', 'definition'].map((type) => [type, true]),
  ]);
  const seen = [graph, await graphOf(agent, note.id), await dependentsOf(agent, claim.id)];
  expect(JSON.stringify(seen)).not.toContain('SECRET');
  expect(seen.map(({ nodes }) => nodes.length)).toEqual([4, 1, 1]);
  expect(idsOf((await graphOf(admin, claim.id)).nodes)).toContain(note.id);
  for (const id of [claim.id, 'nonsense'])
    expect((await server.admin.request('GET', `/v1/provenance/${id}`)).status).toBe(404);
});

test('a long chain and a hub stop at the limit, and say so', async () => {
  const admin = await server.admin.workspace('large');
  const harness = await admin.as('observer');
  const { ids, items } = chainOf(5_001, 'large', 'observer');
  await publishMany(harness, items);
  const [up, down] = [await graphOf(admin, ids.at(-1)), await dependentsOf(admin, ids[1])];
  expect([up.truncated, down.truncated]).toEqual([true, false]);
  expect(idsOf(up.nodes)).toEqual(ids.slice(1).reverse());
  expect(idsOf(down.nodes)).toEqual(ids.slice(1));

  await admin.apply(BLOCK);
  const claims = Array.from({ length: 2_100 }, (_, at) => ({ ...blocked('r'), summary: `${at}` }));
  const [action, , ...accepted] = await publishMany(admin, [...call('r'), ...claims]);
  for (const hub of [action, ...(await definitionsOf(admin))]) {
    expect(idsOf((await dependentsOf(admin, hub.id)).nodes)).toEqual([hub.id, ...idsOf(accepted)]);
    expect(await dependentsOf(admin, hub.id, { limit: 10 })).toMatchObject({ nodes: { length: 10 }, truncated: true });
  }
});

test("DOT and PROV-JSON keep a user's text as text", async () => {
  const admin = await server.admin.workspace('formats');
  const source = await one(admin, { summary: 'source' });
  const { id } = await one(admin, { summary: 'a"]; x -> y \\N &lt;\0', cites: cite(source) });
  const dot = await admin.request('GET', `/v1/provenance/${id}?format=dot`);
  expect(dot.headers.get('content-type')).toBe('text/vnd.graphviz; charset=utf-8');
  expect(dot.text).toContain(String.raw`\na\"]; x -> y \\N &amp;lt;�", shape=box`);
  expect(dot.text).toContain(`"${id}" -> "${source.id}" [label="cites"];`);
  expect((await runCommand(admin, 'graph', id, '--format', 'dot')).stdout).toBe(dot.text);

  const prov = JSON.parse((await runCommand(admin, 'graph', id, '--format', 'prov')).stdout);
  expect(prov.entity[`id:${id}`]).toMatchObject({
    'prov:label': 'a"]; x -> y \\N &lt;\0',
    'readback:status': 'unchecked',
  });
  expect(Object.values(prov.wasDerivedFrom)).toMatchObject([
    { 'prov:generatedEntity': `id:${id}`, 'prov:usedEntity': `id:${source.id}` },
  ]);
});
