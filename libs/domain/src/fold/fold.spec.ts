import fc from 'fast-check';
import { defining, draft, START, World } from '../testing/world';

const check = (more) => ({ after: [{ capability: 'lookup', expect: { status: 'done' }, ...more }] });
const action = { name: ['pay', 'settle'], arguments: { order: '{entity}' } };
const CONTROLS = [
  { id: 'plain', action },
  {
    id: 'strict',
    selection: 'chosen',
    action: { ...action, result: { expect: { paid: true } } },
    approvers: ['dana'],
    evidence_required: ['conversation', 'action_sequence', 'turn_attribution'],
  },
  {
    id: 'once',
    action: { ...action, arguments: { order: '{entity}', amount: '{params.amount}' }, once: true },
    verification: check({ entity: '{result.ref}' }),
  },
  { id: 'last', action: { name: 'pay', assert: 'arguments.amount == 1', latest: true } },
  { id: 'acked', action, acknowledgement: { provider: 'bank' }, claims_from: { calls: true } },
  { id: 'tied', action: { name: 'pay', assert: 'arguments.order == entity', once: true } },
  {
    id: 'said',
    selection: 'chosen',
    action,
    verification: check({ entity: '{chosen}' }),
    claims_from: { says: 'paid( o\\d)*', entities: 'o\\d' },
  },
].map(defining);

const one = (...values) => fc.constantFrom(...values);
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const [entity, turn, call_id, provider_id] = [
  one('o1', 'o2'),
  fc.integer({ min: 1, max: 4 }),
  one('c1', 'c2', 'c3', 'c4', 'c5'),
  one('p1', 'p2'),
];
const of = (type, fields, weight = 1) => ({
  weight,
  arbitrary: fc.record({
    type: one(type),
    run: one('r1', 'r1', 'r1', 'r2'),
    event_ts: maybe(one(1, 2, 3).map((s) => `2026-06-15T10:00:0${s}Z`)),
    ...fields,
  }),
});
const as = one('observer', 'observer', 'observer', 'agent');
const item = fc.oneof(
  of(
    'claim',
    {
      as,
      summary: one('s'),
      control: one('plain', 'strict', 'once', 'last', 'acked', 'said', 'tied'),
      entity: maybe(entity),
      params: maybe(one({ amount: 1 })),
      turn: maybe(turn),
      call_id: one(null, null, null, 'c1'),
    },
    4,
  ),
  of(
    'action',
    {
      as,
      call_id,
      name: one('pay', 'pay', 'settle', 'look'),
      arguments: maybe(fc.record({ order: entity, amount: one(1, 1, 2) })),
      turn: maybe(turn),
    },
    3,
  ),
  of(
    'result',
    {
      as,
      call_id,
      ok: one(true, true, false, null),
      output: maybe(fc.record({ ref: one('o1', 'o2'), paid: fc.boolean() })),
      provider_id: maybe(provider_id),
    },
    4,
  ),
  of('selection', { as, name: one('chosen'), entity, turn: maybe(turn) }, 2),
  of('turn', { as, turn, role: one('assistant', 'user'), text: one('paid o1 o2', 'paid', 'hello') }, 2),
  of('approval', { call_id, approved: fc.boolean(), by: one('dana', 'lee') }),
  of('ack', { provider: one('bank'), provider_id, ok: fc.boolean() }),
  of('run_end', {}),
);
// Long runs have more calls of a kind than a claim lists, which is where a claim could miss a change.
const longRun = fc
  .array(fc.tuple(item, fc.nat(59)), { minLength: 250, maxLength: 250 })
  .map((list) =>
    list
      .filter(([{ type }], at) => type !== 'claim' || at % 6 === 0)
      .map(([item, n]) => (item.call_id && item.type !== 'claim' ? { ...item, call_id: n } : item)),
  );
const items = fc.oneof(
  { weight: 30, arbitrary: fc.array(item, { minLength: 4, maxLength: 30, size: 'max' }) },
  { weight: 1, arbitrary: longRun },
);
const reordered = items.chain((list) =>
  fc.tuple(fc.constant(list), fc.shuffledSubarray([...list, ...list.slice(0, 3)], { minLength: list.length + 3 })),
);
const SEEDED = { seed: 2026, numRuns: Number(process.env.PROPERTY_RUNS ?? 200) };
const system = (entity) => ({ state: { status: entity === 'o1' ? 'done' : 'open' } });

it('gives the same grades whatever the order of arrival, and whatever arrives twice', async () => {
  const statuses = new Set();
  await fc.assert(
    fc.asyncProperty(reordered, async (orders) => {
      const [first, second] = await Promise.all(
        orders.map(async (list) => {
          const world = new World();
          await world.publish(...CONTROLS);
          for (const item of list) await world.publish(draft(item));
          const unread = world.verdicts();
          await world.readBack(system);
          for (const { level, status } of world.claims.values()) statuses.add(level).add(status);
          return [unread, world.verdicts()];
        }),
      );
      expect(second).toEqual(first);
    }),
    SEEDED,
  );
  expect([...statuses].sort()).toEqual([
    'claimed',
    'confirmed',
    'contradicted',
    'observed',
    'supported',
    'uncertain',
    'verified',
  ]);
});

it('gives the same entries, root, due checks and grade at every seq, wherever batches end and whatever is forgotten', async () => {
  const cuts = fc.array(fc.boolean(), { minLength: 40, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(items, cuts, fc.nat(8), async (list, cutAfter, defineAt) => {
      const drafts = list.map(draft);
      // Later claims cite earlier and later events alike.
      drafts.splice(2, 0, draft({ summary: 'cites', cites: [{ event: drafts[0].id }, { event: drafts.at(-1).id }] }));
      drafts.splice(defineAt, 0, ...CONTROLS);
      const records = drafts.map((one, at) => ({
        drafts: [one],
        time: START + ((at * 7) % 5) + at,
        tick: at % 6 === 0,
      }));
      const outcomes = [];
      for (const [forgetful, ends] of [
        [false, () => false],
        [true, () => true],
        [false, (at) => cutAfter[at]],
        [true, (at) => cutAfter[at]],
      ]) {
        const world = new World(forgetful);
        let batch = [];
        for (const [at, record] of records.entries()) {
          if (batch.push(record) && (ends(at) || at === records.length - 1))
            [, batch] = [await world.commit(batch), []];
        }
        const due = [...world.due].map(([key, { subject, ...read }]) => [key, read]).sort();
        outcomes.push({
          head: world.head,
          due,
          history: world.history.toSorted((a, b) => a.seq - b.seq || a.pos - b.pos),
        });
      }
      for (const outcome of outcomes.slice(1)) expect(outcome).toEqual(outcomes[0]);
    }),
    { ...SEEDED, numRuns: SEEDED.numRuns / 2 },
  );
});

it('lists a bounded number of witnesses, and stops regrading old claims, as one run grows', async () => {
  const world = new World();
  await world.publish(...CONTROLS.slice(0, 1));
  const round = (n) => [
    { type: 'action', run: 'r', call_id: n, name: 'pay', arguments: { order: 'o' } },
    { type: 'result', run: 'r', call_id: n, ok: true },
    { run: 'r', control: 'plain', entity: 'o', summary: `Paid ${n}` },
  ];
  await world.publish(
    ...Array.from({ length: 20 }, (_, n) => round(n))
      .flat()
      .map(draft),
  );
  const before = world.history.length;
  await world.publish(
    ...Array.from({ length: 500 }, (_, n) => round(20 + n))
      .flat()
      .map(draft),
  );
  expect(world.history.length - before).toBe(500);
  expect([...world.claims.values()].at(-1).evidence).toHaveLength(16);
});
