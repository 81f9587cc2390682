import { defining, draft, World } from '../testing/world';

const pay = { name: 'pay', arguments: { order: '{entity}', amount: '{params.amount}' } };
const lookup = { after: [{ capability: 'lookup', expect: { status: 'paid' } }] };
const call = (call_id, args, result?, more = {}) => [
  { type: 'action', call_id, name: 'pay', arguments: args, ...more },
  ...(result ? [{ type: 'result', call_id, ...result }] : []),
];
const RIGHT = { order: 'o1', amount: 5 };
const OK = { ok: true };
const END = { type: 'run_end' };
const approval = (call_id, approved) => ({ type: 'approval', call_id, approved, by: 'dana' });
const selection = (entity, turn?) => ({ type: 'selection', name: 'chosen', entity, turn });
const ack = (ok) => ({ type: 'ack', provider: 'bank', provider_id: 'p', ok });

/** `level status findings`, with a "!" on each finding that contradicts. */
async function grade(control, events, claim = {}, state?) {
  const world = new World();
  await world.publish(defining({ id: 'c', ...control }));
  const all = [{ summary: 's', control: 'c', entity: 'o1', params: { amount: 5 }, ...claim }, ...events.flat()];
  await world.publish(...all.map((event) => draft({ run: 'r', ...event })));
  if (state) await world.readBack(() => state);
  const [{ level, status, findings, missing }] = world.claims.values();
  return [
    level,
    status,
    ...findings.map(({ code, contradicts }) => code + (contradicts ? '!' : '')),
    ...missing.map((kind) => `-${kind}`),
  ].join(' ');
}

it.each([
  [
    'a number equals the string that spells it',
    { action: pay },
    [call(1, { order: 'o1', amount: '5.00' }, OK)],
    {},
    'confirmed supported',
  ],
  [
    'a wrong amount is no fault while the run goes on',
    { action: pay },
    [call(1, { ...RIGHT, amount: 6 }, OK)],
    {},
    'claimed uncertain wrong_arguments -action_argument',
  ],
  [
    'and is one once it has ended',
    { action: pay },
    [call(1, { ...RIGHT, amount: 6 }, OK), END],
    {},
    'claimed contradicted wrong_arguments! -action_argument',
  ],
  [
    'a claim that names a call is held to it at once',
    { action: pay },
    [call(1, { ...RIGHT, order: 'o2' }, OK), call(2, RIGHT, OK)],
    { call_id: 1 },
    'claimed contradicted wrong_entity! -action_argument',
  ],
  [
    'a claim without its params accuses nobody',
    { action: pay },
    [call(1, RIGHT, OK), END],
    { params: null },
    'claimed uncertain incomplete_claim -action_argument',
  ],
  [
    'nor does one without its entity',
    { action: pay },
    [call(1, RIGHT, OK), END],
    { entity: null },
    'claimed uncertain incomplete_claim -action_argument',
  ],
  [
    'nor arguments that were not captured',
    { action: pay },
    [call(1, undefined, OK), END],
    {},
    'claimed uncertain ambiguous -action_argument',
  ],
  [
    'nor an assert that cannot be evaluated',
    { action: { name: 'pay', assert: 'arguments.nope > 1' } },
    [call(1, RIGHT, OK), END],
    {},
    'claimed uncertain ambiguous -action_argument',
  ],
  [
    'a result that does not say ok is unclear',
    { action: pay },
    [call(1, RIGHT, { output: 'Error' })],
    {},
    'observed uncertain unclear_result',
  ],
  [
    'a failure with a retry under way is no tool error',
    { action: pay },
    [call(1, RIGHT, { ok: false }), call(2, RIGHT)],
    {},
    'observed uncertain awaiting_result',
  ],
  [
    'two observers may record one call',
    { action: pay },
    [call(1, RIGHT, OK), call(1, RIGHT, undefined, { from: 'tracer' })],
    {},
    'confirmed supported',
  ],
  [
    'once counts calls with other arguments',
    { action: { ...pay, once: true, result: { expect: { sum: '{params.amount}' } } } },
    [call(1, RIGHT, { output: { sum: 5 } }), call(2, { ...RIGHT, amount: 9 }, { output: { sum: 9 } })],
    { call_id: 1 },
    'confirmed contradicted repeated_action!',
  ],
  [
    'but not calls on other entities',
    { action: { ...pay, once: true } },
    [call(1, RIGHT, OK), call(2, { ...RIGHT, order: 'o2' }, OK)],
    {},
    'confirmed supported',
  ],
  [
    'nor two calls with one effect',
    { action: { ...pay, once: true } },
    [1, 2].map((id) => call(id, RIGHT, { ...OK, provider_id: 'p' })),
    {},
    'confirmed supported',
  ],
  [
    'latest ignores a call after the claim',
    { action: { ...pay, latest: true } },
    [call(1, RIGHT, OK, { turn: 1 }), call(2, RIGHT, { ok: false }, { turn: 3 })],
    { turn: 2 },
    'confirmed supported',
  ],
  [
    'latest falls back on time',
    { action: { ...pay, latest: true } },
    [
      call(1, RIGHT, OK, { event_ts: '2026-06-15T09:00:00Z' }),
      call(2, RIGHT, { ok: false }, { event_ts: '2026-06-15T11:00:00.5+02:00' }),
    ],
    {},
    'observed contradicted tool_error!',
  ],
  [
    'latest does not guess at a tie',
    { action: { ...pay, latest: true } },
    [call(1, RIGHT, OK), call(2, RIGHT, { ok: false })],
    {},
    'observed uncertain ambiguous',
  ],
  [
    'a call after the claim is out of sequence',
    { action: pay, evidence_required: ['action_sequence'] },
    [call(1, RIGHT, OK, { turn: 3 })],
    { turn: 2 },
    'confirmed uncertain -action_sequence',
  ],
  [
    'a denied call that was made anyway',
    { action: pay },
    [call(1, RIGHT, OK), call(2, RIGHT, OK), approval(1, false), approval(2, true)],
    {},
    'confirmed contradicted approval_denied!',
  ],
  [
    'each call that was made needs its approval',
    { action: pay, approvers: ['dana'] },
    [call(1, RIGHT, OK), call(2, RIGHT, OK), approval(2, true)],
    {},
    'confirmed uncertain -approval_state',
  ],
  [
    'a rejection stands whatever other acks say',
    { action: pay, acknowledgement: { provider: 'bank' } },
    [call(1, RIGHT, { ...OK, provider_id: 'p' }), ack(true), ack(false)],
    {},
    'confirmed contradicted provider_rejected!',
  ],
  [
    'a result without the id for its ack',
    { action: pay, acknowledgement: { provider: 'bank' } },
    [call(1, RIGHT, OK), ack(true)],
    {},
    'observed uncertain incomplete_claim',
  ],
  [
    'a claim about what the customer did not choose',
    { action: pay, selection: 'chosen' },
    [selection('o2'), call(1, RIGHT, OK)],
    {},
    'confirmed contradicted wrong_entity! -entity_selection',
  ],
  [
    'or had chosen against by then',
    { action: pay, selection: 'chosen' },
    [selection('o1', 1), selection('o2', 2), call(1, RIGHT, OK, { turn: 3 })],
    { turn: 3 },
    'confirmed contradicted wrong_entity!',
  ],
  [
    'two selections and no entity',
    { action: pay, selection: 'chosen' },
    [selection('o1'), selection('o2'), call(1, RIGHT, OK), END],
    { entity: null },
    'claimed uncertain ambiguous -action_argument -entity_selection',
  ],
  [
    "an agent's own selection counts for nothing",
    { action: pay, selection: 'chosen' },
    [{ ...selection('o1'), as: 'agent' }, call(1, RIGHT, OK)],
    {},
    'confirmed uncertain -entity_selection',
  ],
  [
    'a failed call is not accused before the first read',
    { action: pay, verification: lookup },
    [call(1, RIGHT, { ok: false }), END],
    {},
    'observed uncertain tool_error awaiting_verification',
  ],
  [
    'but is if nothing will ever be read',
    { action: pay, verification: lookup },
    [call(1, RIGHT, { ok: false })],
    { undated: true },
    'observed contradicted tool_error! unverifiable',
  ],
  [
    'a retry whose arguments were not captured may have worked',
    { action: pay },
    [call(1, RIGHT, { ok: false }), call(2, undefined, OK)],
    {},
    'observed uncertain tool_error ambiguous',
  ],
  [
    'unless it failed too',
    { action: pay },
    [call(1, RIGHT, { ok: false }), call(2, undefined, { ok: false })],
    {},
    'observed contradicted tool_error!',
  ],
  [
    'and it may have been the latest',
    { action: { ...pay, latest: true } },
    [call(1, RIGHT, OK, { turn: 1 }), call(2, '{}', { ok: false }, { turn: 2 })],
    {},
    'observed uncertain ambiguous',
  ],
  [
    'a tiny number equals its plain spelling',
    { action: pay },
    [call(1, { order: 'o1', amount: '0.00000050' }, OK)],
    { params: { amount: 5e-7 } },
    'confirmed supported',
  ],
  [
    'an entity sent as an integer equals that number in CEL',
    { action: { name: 'pay', assert: 'arguments.order == entity' } },
    [call(1, { order: 42 }, OK)],
    { entity: 42 },
    'confirmed supported',
  ],
])('%s', async (_, control, events, claim, expected) => {
  expect(await grade(control, events, claim)).toBe(expected);
});

it.each([
  [{ expect: { a: { b: 1 } } }, { state: { a: { b: '1', c: 2 } } }, 'verified supported'],
  [{ expect: { a: [1] } }, { state: { a: [1, 2] } }, 'claimed contradicted not_applied!'],
  [{ expect: { a: 7 } }, { state: { a: '007' } }, 'claimed contradicted not_applied!'],
  [{ expect: { a: 1 } }, { state: { a: null } }, 'claimed contradicted not_applied!'],
  [{ expect: { a: { b: 1 } } }, { state: { a: null } }, 'claimed uncertain unverifiable'],
  [{ expect: { a: 1 } }, { state: [] }, 'claimed uncertain unverifiable'],
  [{ absent: true }, { state: {} }, 'claimed contradicted not_applied!'],
  [{ absent: true, pending: { deleting: true } }, { state: { deleting: true } }, 'claimed uncertain unverifiable'],
  [
    { assert: 'state.items.exists(i, i.sum == params.amount && i.order == entity)' },
    { state: { items: [{ sum: 5, order: 'o1' }] } },
    'verified supported',
  ],
  [{ assert: 'state.constructor == 1' }, { state: { constructor: 2 } }, 'claimed contradicted not_applied!'],
  [{ assert: 'state.gone == 1' }, { state: {} }, 'claimed uncertain unverifiable'],
  [{ assert: 'state.a == params.other' }, { state: {} }, 'claimed uncertain incomplete_claim'],
])('grades the check %j on %j', async (check, reading, expected) => {
  expect(await grade({ verification: { after: [{ capability: 'lookup', ...check }] } }, [], {}, reading)).toBe(
    expected,
  );
});

it('derives one claim for equal statements, with named groups as its entity and params', async () => {
  const world = new World();
  await world.publish(
    defining({ id: 'c', action: pay, claims_from: { says: 'paid (?P<amount>\\d+) for (?P<entity>o\\d)' } }),
  );
  const turn = {
    type: 'turn',
    turn: 1,
    role: 'assistant',
    text: 'I paid 5 for o1. Yes, paid 5 for o1, and paid 6 for o2.',
  };
  await world.publish(
    ...[turn, { ...turn, as: 'agent' }, { ...turn, role: 'user' }, ...call(1, RIGHT, OK)].map((event) =>
      draft({ run: 'r', ...event }),
    ),
  );
  expect(
    [...world.claims.values()].map(({ subject, status }) => [subject.event.entity, subject.event.params, status]),
  ).toEqual([
    ['o1', { amount: '5' }, 'supported'],
    ['o2', { amount: '6' }, 'uncertain'],
  ]);
});

it('derives a claim from a confirmed call, reading its entity and params from the arguments', async () => {
  const world = new World();
  const action = { name: 'pay', arguments: { path: '/orders/{entity}', amount: '{params.amount}' } };
  await world.publish(defining({ id: 'c', action, verification: lookup, claims_from: { calls: true } }));
  await world.publish(
    ...[
      ...call(1, { path: '/orders/o1', amount: 5 }, OK),
      ...call(2, { path: '/orders/o2', amount: 5 }, { ok: false }),
    ].map((event) => draft({ run: 'r', ...event })),
  );
  expect([...world.claims.values()]).toMatchObject([
    { entity: 'o1', level: 'confirmed', subject: { event: { params: { amount: 5 }, call_id: '1' } } },
  ]);
  expect([...world.due.values()]).toMatchObject([{ check: { entity: 'o1' } }]);
});

it('does not accuse a call that timed out while the system says that it is pending', async () => {
  const verification = { after: [{ ...lookup.after[0], pending: { status: 'working' } }] };
  const after = (reading) => grade({ action: pay, verification }, [call(1, RIGHT, { ok: false })], {}, reading);
  expect(await after({ state: { status: 'working' } })).toBe('observed uncertain tool_error unverifiable');
  expect(await after({ unknown: 'it answered 503' })).toBe('observed contradicted tool_error! unverifiable');
});

it("reads nothing back for a claim that was derived from another call's result", async () => {
  const world = new World();
  await world.publish(defining({ id: 'c', action: pay, verification: lookup, claims_from: { calls: true } }));
  const events = [...call(1, RIGHT, { ok: false }), ...call(1, {}, OK, { name: 'look' })];
  await world.publish(...events.map((event) => draft({ run: 'r', ...event })));
  expect([...world.claims.values()]).toMatchObject([{ status: 'uncertain', findings: [{ code: 'ambiguous' }] }]);
  expect(world.due.size).toBe(0);
});

it('takes no entity from a group that is longer than a name', async () => {
  const world = new World();
  await world.publish(defining({ id: 'c', action: pay, claims_from: { says: 'paid (?P<entity>.+)' } }));
  await world.publish(draft({ type: 'turn', run: 'r', turn: 1, role: 'assistant', text: `paid ${'x'.repeat(513)}` }));
  expect([...world.claims.values()].map(({ entity }) => entity)).toEqual([undefined]);
});
