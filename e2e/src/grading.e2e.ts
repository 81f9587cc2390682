import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { startServer } from './testing/server';
import { startSystem } from './testing/system-of-record';

const { controls, cases } = JSON.parse(readFileSync('e2e/src/fixtures/grading-cases.json', 'utf8'));
const ORDERS = {
  given: (events) => events,
  reversed: (events) => events.toReversed(),
  shuffled: (events) =>
    fc.sample(fc.shuffledSubarray(events, { minLength: events.length }), { seed: 7, numRuns: 1 })[0],
};

let system, server;
beforeAll(async () => {
  system = await startSystem();
  for (const { system: states } of cases)
    for (const [entity, state] of Object.entries(states)) system.states.set(entity, state);
  server = await startServer({
    config: { capabilities: { lookup: { method: 'api', url: `${system.url}/things/{entity}`, probe: 'probe' } } },
  });
  await server.admin.apply(...controls);
  server.keys = { observer: await server.admin.as('observer'), agent: await server.admin.as('agent') };
});
afterAll(async () => {
  await server?.stop();
  system?.stop();
});

describe.each(Object.keys(ORDERS))('in the %s order', (order) => {
  it.concurrent.each(cases.map((item) => [item.name, item]))('%s', async (name, { events, expect: expected }) => {
    // Acks bind across runs, so each order has provider ids of its own.
    const own = JSON.parse(JSON.stringify(events).replaceAll('"msg_', `"msg_${order}_`));
    const run = `${name}, ${order}`;
    for (const { by, event } of ORDERS[order](own)) await server.keys[by].publish({ ...event, run });

    const [{ id }] = (await server.admin.get('/v1/claims', { run })).items;
    const codesOf = (claim) => claim.findings.map(({ code }) => code);
    const claim = await server.admin.claimWhen(id, (claim) => !codesOf(claim).includes('awaiting_verification'));
    expect(claim).toMatchObject({
      level: expected.level,
      status: expected.status,
      ...(expected.missing && { missing: expected.missing }),
    });
    expect(codesOf(claim).sort()).toEqual(expected.findings.toSorted());
  });
});

it('spells out what it tested, and links each piece of evidence', async () => {
  system.states.set('card_442', { status: 'active', owner: 'not looked at' });
  const run = 'conv-7';
  const [, action] = await server.keys.observer.publish(
    { type: 'selection', run, name: 'selected_card', entity: 'card_442' },
    { type: 'action', run, call_id: 'c1', name: 'block_card', arguments: { card_id: 'card_442' } },
    { type: 'result', run, call_id: 'c1', output: { blocked: true } },
  );
  const [{ id }] = await server.keys.agent.publish({
    run,
    control: 'card-block',
    summary: 'Your card has been blocked.',
  });
  const claim = await server.keys.agent.get(`/v1/claims/${id}`, { wait: '30s' });

  expect(claim).toMatchObject({
    entity: 'card_442',
    control: { id: 'card-block', version: 1 },
    assertion: 'block_card(card_id: card_442) succeeded, and lookup(card_442) has status blocked',
    level: 'confirmed',
    status: 'contradicted',
    settled: true,
    stale: false,
    superseded_by: [],
    checks: [{ capability: 'lookup', method: 'api', outcome: 'mismatch' }],
    findings: [{ code: 'not_applied', message: 'lookup(card_442): status is active, expected blocked' }],
  });
  expect(claim.evidence).toContainEqual(
    expect.objectContaining({
      kind: 'action_argument',
      id: action.id,
      authority: 'observed',
      href: `/v1/events/${action.id}`,
    }),
  );
  const { event } = await server.admin.get(`/v1/events/${claim.findings[0].evidence[0]}`);
  expect(event).toMatchObject({
    type: 'verification',
    outcome: 'mismatch',
    check: { entity: 'card_442', expect: { status: 'blocked' } },
  });
  expect(event.state).toEqual({ status: 'active' });
  expect(Date.parse(event.read_at) - Date.parse(claim.recorded_at)).toBeGreaterThanOrEqual(400);
});

it('grades a claim for ever by the version in force when it was recorded', async () => {
  const admin = await server.admin.workspace('versions');
  const version = (name) => ({ id: 'paid', action: { name } });
  const claims = [];
  for (const [at, name] of ['pay', 'settle', 'pay', 'pay'].entries()) {
    const { definitions } = await admin.apply(version(name));
    expect(definitions).toMatchObject([{ kind: 'control', id: 'paid', version: Math.min(at + 1, 3), changed: at < 3 }]);
    claims.push(...(await admin.publish({ run: 'r', control: 'paid', summary: `Paid ${at}` })));
  }
  await admin.publish(
    { type: 'action', run: 'r', call_id: 1, name: 'pay' },
    { type: 'result', run: 'r', call_id: 1, ok: true },
  );
  const graded = await Promise.all(claims.map(({ id }) => admin.get(`/v1/claims/${id}`)));
  expect(graded.map(({ control, status }) => [control.version, status])).toEqual([
    [1, 'supported'],
    [2, 'uncertain'],
    [3, 'supported'],
    [3, 'supported'],
  ]);
});

it('refuses a bad control with its path, and applies none of the others', async () => {
  const admin = await server.admin.workspace('bad-controls');
  const bad = { id: 'bad', verification: { after: [{ capability: 'lookup', assert: 'state.n + 1 == 2' }] } };
  const { status, body } = await admin.request('POST', '/v1/definitions', { controls: [controls[0], bad] });
  expect([status, body.code, body.errors[0].path]).toEqual([
    400,
    'invalid_definition',
    ['controls', 1, 'verification', 'after', 0, 'assert'],
  ]);
  expect(await admin.all('/v1/definitions')).toEqual([]);
});

it('derives claims from what an assistant said, as no ledger entries', async () => {
  const admin = await server.admin.workspace('derived');
  await admin.apply({
    ...controls[1],
    claims_from: { says: ['(?i)card[^.]* (has|have) been blocked'], entities: 'card_\\d+' },
  });
  const [, , turn] = await admin.publish(
    { type: 'action', run: 'r', call_id: 'c', name: 'block_card', arguments: { card_id: 'card_1' } },
    { type: 'result', run: 'r', call_id: 'c', output: { blocked: true } },
    { type: 'turn', run: 'r', turn: 4, role: 'assistant', text: 'Cards card_1 and card_2 have been blocked.' },
    { type: 'run_end', run: 'r' },
  );
  const { claims } = await admin.get('/v1/runs/r');
  expect(claims).toMatchObject([
    { entity: 'card_1', status: 'supported', derived_from: turn.id, turn: 4 },
    { entity: 'card_2', status: 'contradicted', findings: [{ code: 'wrong_entity' }] },
  ]);
  expect(await admin.get(`/v1/claims/${claims[1].id}`)).toMatchObject(claims[1]);
  expect(await admin.all('/v1/events', { type: 'claim' })).toEqual([]);
});
