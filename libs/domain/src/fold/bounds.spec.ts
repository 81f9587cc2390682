import { controlDefinition, LIMITS } from '@readback/contracts';
import fc from 'fast-check';
import { compileControl } from '../controls/compile';
import { Fold } from '../fold/fold';
import { isAfter } from '../grading/signal';
import { Timeline } from '../grading/timeline';
import { defining, draft, World } from '../testing/world';
import { MemorySource } from './memory-source';
import { RunCache } from './run-cache';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();
const inRun = (items) => items.map((item) => draft({ run: 'r', ...item }));
const call = (n, args, more = {}) => [
  { type: 'action', call_id: `c${n}`, name: 'pay', arguments: args, ...more },
  { type: 'result', call_id: `c${n}`, ok: true },
];
const claim = (n, more = {}) => ({ summary: `Paid ${n}`, control: 'c', entity: `o${n}`, ...more });
const byOrder = { name: 'pay', arguments: { order: '{entity}' } };
const lookup = { after: [{ capability: 'lookup', expect: { status: 'paid' } }] };
const verdict = ({ status, findings }) => [status, ...findings.map(({ code }) => code)].join(' ');

async function worldOf(control, items, forgetful = false) {
  const world = new World(forgetful);
  await world.publish(defining({ id: 'c', ...control }));
  await world.publish(...inRun(items));
  return world;
}

/** Folds the items under a control whose `assert` counts its evaluations. */
async function evaluations(assert, items) {
  const control = compileControl(controlDefinition.parse({ id: 'c', action: { name: 'pay', assert } }), 1);
  let count = 0;
  const { test } = control.action.assert;
  control.action.assert.test = (variables) => (count++, test(variables));
  const source = new MemorySource();
  const fold = await Fold.open(source, 0, new RunCache(), [control]);
  const entries = inRun(items).map((one, seq) => ({ ...one, seq, recordedAt: seq }));
  const { grades } = await fold.apply(entries, source);
  return { count, grades: [...new Map(grades.map(({ subject, grade }) => [subject.id, grade])).values()] };
}

describe('claims of one event', () => {
  const control = { action: byOrder, claims_from: { says: 'paid .*', entities: 'o\\d+' } };
  const said = (count) => [
    { type: 'turn', turn: 1, role: 'assistant', text: `paid ${times(count, (n) => `o${n} o0`)}` },
  ];

  it('end a part of the batch once they are many, which changes no grade', async () => {
    const turns = times(7, (n) => ({ ...said(LIMITS.claimsPerEvent)[0], turn: n }));
    const items = [...turns, ...call(1, { order: 'o1' })];
    const [whole, singly] = [await worldOf(control, items), await worldOf(control, [])];
    for (const item of inRun(items)) await singly.publish(item);
    expect(whole.parts).toEqual([1, 3, 3, 2, 1]);
    const grades = ({ history, claims }) => [
      history.map(({ pos, seq }) => [pos, seq]),
      [...claims.values()].map(verdict),
    ];
    expect(grades(whole)).toEqual(grades(singly));
  });

  it('repeat a long match only in the first few summaries', async () => {
    const { claims } = await worldOf(control, said(200));
    const lengths = [...claims.values()].map(({ subject }) => subject.event.summary.length);
    expect(lengths).toEqual([...Array(16).fill(said(200)[0].text.length), ...Array(184).fill(100)]);
  });

  it('are all graded up to the limit', async () => {
    const { claims } = await worldOf(control, said(LIMITS.claimsPerEvent));
    expect(new Set([...claims.values()].map(({ entity }) => entity).filter(Boolean)).size).toBe(LIMITS.claimsPerEvent);
  });

  it('end in one that stands for the rest, past it', async () => {
    const claims = [...(await worldOf(control, said(LIMITS.claimsPerEvent + 1))).claims.values()];
    expect(claims).toHaveLength(LIMITS.claimsPerEvent);
    const rest = claims.filter(({ entity }) => entity === undefined);
    expect(rest.map(verdict)).toEqual(['uncertain unverifiable']);
    expect(rest[0].findings[0].message).toContain('only the first 4,095 claims');
  });

  it('end in one that says so, where a long turn has too many matches to search for', async () => {
    const text = `paid ${'o1 '.repeat(300)}`.padEnd(1_000_000);
    const cheap = { action: byOrder, claims_from: { says: '(?P<entity>o1)' } };
    const { claims } = await worldOf(cheap, [{ type: 'turn', turn: 1, role: 'assistant', text }]);
    expect([...claims.values()].map(verdict)).toEqual(['uncertain no_action', 'uncertain unverifiable']);
  });

  it("are one for two observers' records of one call, whichever comes first", async () => {
    const records = ['harness', 'proxy'].map((from) => call(1, { order: 'o1' }).map((item) => ({ ...item, from })));
    const derived = { action: byOrder, verification: lookup, claims_from: { calls: true } };
    const [one, other] = await Promise.all([records, records.toReversed()].map((all) => worldOf(derived, all.flat())));
    expect(one.claims.size).toBe(1);
    expect(other.verdicts()).toEqual(one.verdicts());
  });
});

describe('an assert over the claim', () => {
  const rounds = (count) =>
    times(count, (n) => [...call(n, { order: `o${n}`, amount: n }), claim(n, { params: { n } })]);

  it.each(['arguments.order == entity', 'arguments.amount >= 0.0 && params.n == arguments.amount'])(
    'is evaluated once for each claim: %s',
    async (assert) => {
      const { count, grades } = await evaluations(assert, rounds(300));
      expect(new Set(grades.map(verdict))).toEqual(new Set(['supported']));
      expect(count).toBe(300);
    },
  );

  it('accuses nobody on a call that lacks the argument', async () => {
    const items = [...times(10, (n) => call(n, { order: 'other' })), ...call(10, {}), claim(1), { type: 'run_end' }];
    expect((await evaluations('arguments.order == entity', items)).grades.map(verdict)).toEqual([
      'uncertain ambiguous',
    ]);
  });

  it('that no index serves gives up, with the cause, once claims times calls pass the limit', async () => {
    // The first claims name their calls, so they take a rank and cost one evaluation.
    const calls = times(LIMITS.comparisons / 1_024, (n) => call(n, { order: `o${n}` })[0]);
    const first = times(1_022, (n) => claim(`x${n}`, { call_id: 'c0' }));
    const { count, grades } = await evaluations('arguments.order.endsWith(entity)', [
      ...calls,
      ...call(999, { order: 'o999' }),
      ...first,
      claim(999),
      ...times(200, claim),
    ]);
    expect(verdict(grades[1_022])).toBe('supported');
    expect(new Set(grades.slice(1_023).map(verdict))).toEqual(new Set(['uncertain ambiguous']));
    expect(grades.at(-1).findings[0].message).toContain('too many claims and calls of pay');
    expect(count).toBeLessThan(5_000);
  });
});

describe('latest', () => {
  const control = { action: { name: 'pay', latest: true } };

  it('regrades only the newest claims that give no turn or time, and the others say why', async () => {
    const items = times(80, (n) => [...call(n, {}, { turn: n }), claim(n)]);
    const world = await worldOf(control, items);
    expect(world.history.length).toBeLessThan(80 * (2 * LIMITS.followingClaims + 2));
    const claims = [...world.claims.values()];
    expect(claims.map(verdict)).toEqual([
      ...times(80 - LIMITS.followingClaims - 1, () => 'uncertain ambiguous'),
      ...times(LIMITS.followingClaims + 1, () => 'supported'),
    ]);
    expect(claims[0].findings[0].message).toContain('give a claim a turn or an event_ts');

    const forgetful = await worldOf(control, items.slice(0, -3), true);
    await forgetful.publish(...inRun(items.slice(-3)));
    expect(forgetful.verdicts()).toEqual(world.verdicts());
    expect(forgetful.history).toHaveLength(world.history.length);
  });

  it('finds the last call before a place without a look at each', () => {
    let looks = 0;
    const calls = times(4_096, (n) => ({
      action: { seq: n },
      get at() {
        return (looks++, n);
      },
    }));
    const timeline = new Timeline(calls);
    looks = 0;
    expect([...timeline.lastUpTo({ at: 1_000.5 })].map(({ action }) => action.seq)).toEqual([1_000]);
    expect(looks).toBeLessThan(200);
  });

  it('finds the calls that no other is after, whatever places they give', () => {
    const part = fc.option(fc.nat(3), { nil: undefined, freq: 6 });
    const place = fc.record({ turn: part, at: part });
    fc.assert(
      fc.property(fc.array(place, { maxLength: 4 }), place, (places, until) => {
        const calls = places.map((one, seq) => ({ ...one, action: { seq } }));
        const eligible = calls.filter((one) => !isAfter(one, until));
        const last = eligible.filter((one) => !eligible.some((other) => isAfter(other, one)));
        fc.pre(last.length > 0 || eligible.length === 0);
        expect([...new Timeline(calls.toReversed()).lastUpTo(until)]).toEqual(last);
      }),
      { seed: 1, numRuns: 2_000 },
    );
  });
});

describe('a run that outgrows its memory', () => {
  const ballast = 'x'.repeat(1_000_000);
  const filling = Math.ceil(LIMITS.runBytes / (2 * ballast.length));
  const entries = (items, from) =>
    items.map(({ as: role = 'observer', ...event }, at) => ({
      seq: from + at,
      id: `${from + at}`,
      recordedAt: from + at,
      publisher: role,
      role,
      event: { type: 'claim', run: 'r', ...event },
      text: '',
    }));
  const heavy = (count, more = {}) => times(count, (n) => call(`h${n}`, { order: 'h', ballast }, more)[0]);
  const control = compileControl(controlDefinition.parse({ id: 'c', action: byOrder }), 1);

  /** The verdicts after each batch, and what the run then keeps. A forgetful fold must give the same changes. */
  async function fold(...batches) {
    const [source, cache, verdicts, steps] = [new MemorySource(), new RunCache(), {}, []];
    const warm = await Fold.open(source, 0, cache, [control]);
    for (const items of batches) {
      const batch = entries(items, warm.next);
      const cold = await Fold.open(source, warm.next, new RunCache(), [control]);
      const told = ({ grades }) => grades.map(({ subject, seq, text }) => `${subject.id} ${seq} ${text}`).sort();
      const changes = await warm.apply(batch, source);
      expect(told(await cold.apply(batch, source))).toEqual(told(changes));
      source.add(batch, changes.watches);
      for (const { grade } of changes.grades) verdicts[grade.entity] = verdict(grade);
      steps.push({ ...verdicts });
    }
    return { steps, bytes: [...cache.values()][0].bytes };
  }
  const [failed] = call(2, { order: 'o2' });
  const opening = [
    ...call(1, { order: 'o1' }),
    claim(1),
    failed,
    { type: 'result', call_id: 'c2', ok: false },
    claim(2),
  ];

  it('is let go: no claim stays supported, none is cleared, and each says why', async () => {
    const later = [...call(3, { order: 'o3' }), claim(3)];
    const { steps, bytes } = await fold([...opening, ...heavy(filling - 1)], heavy(2), later);
    const cutOff = { o1: 'uncertain unverifiable', o2: 'contradicted tool_error unverifiable' };
    expect(steps).toEqual([
      { o1: 'supported', o2: 'contradicted tool_error' },
      cutOff,
      { ...cutOff, o3: 'uncertain unverifiable' },
    ]);
    expect(bytes).toBeLessThan(10_000);
  });

  it("is not ended by an agent's own events", async () => {
    const { steps } = await fold(opening, heavy(filling + 2, { as: 'agent' }), [...call(3, { order: 'o3' }), claim(3)]);
    expect(steps.at(-1)).toEqual({ o1: 'supported', o2: 'contradicted tool_error', o3: 'supported' });
  });
});
