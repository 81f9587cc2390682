import fc from 'fast-check';
import { timelineOf, unfold } from './timeline';

const runOf = (events, claims = [], unbound = []) => ({
  entries: events.map(({ authority = 'observed', ...event }, seq) => ({ id: `e${seq}`, seq, authority, event })),
  claims: claims.map((claim) => ({ findings: [], ...claim })),
  unbound: new Map(unbound.map((id) => [id, 'no call'])),
});
const shapeOf = (...run) =>
  timelineOf(runOf(...run)).map((row) => (row.kind === 'fold' ? row.facts.map(({ key }) => key) : row.key));

const turn = (turn, text = 'Hello') => ({ type: 'turn', turn, role: 'assistant', text });
const action = (call_id, more = {}) => ({ type: 'action', call_id, name: 'tool', ...more });
const result = (call_id, more = {}) => ({ type: 'result', call_id, ok: true, ...more });

it('folds finished calls, with the textless turns that carry them, and puts each result after its call', () => {
  const events = [turn(1, ''), action('a'), action('b'), result('b'), result('a'), turn(2)];
  expect(shapeOf(events)).toEqual([['e0', 'e1', 'e4', 'e2', 'e3'], 'e5']);
});

it('leaves out of a fold a call that failed, has no result or contradicts a claim', () => {
  const events = [action('a'), result('a', { ok: false }), action('b'), action('c'), result('c'), { type: 'claim' }];
  const claim = { id: 'e5', findings: [{ contradicts: true, evidence: ['e3'] }] };
  expect(shapeOf(events, [claim])).toEqual(['e0', 'e1', 'e2', 'e3', 'e4', 'e5']);
});

it('binds no reported result to an observed call', () => {
  const [call, loose] = timelineOf(runOf([action('a'), result('a', { authority: 'reported' })], [], ['e1']));
  expect([call.awaited, loose.unbound]).toEqual([true, 'no call']);
});

it('orders by turn whatever the order of arrival, with a derived claim and its read-back after their turn', () => {
  const events = [
    turn(3),
    action('a', { turn: 1 }),
    turn(1),
    { type: 'verification', claim: 'd', outcome: 'mismatch' },
  ];
  expect(shapeOf(events, [{ id: 'd', derived_from: 'e2' }])).toEqual(['e2', 'd', 'e3', 'e1', 'e0']);
});

it('shows every entry once, and never folds two authorities or anything unbound together', () => {
  const event = fc.record({
    type: fc.constantFrom('turn', 'action', 'result', 'approval', 'selection', 'decision', 'ack', 'claim'),
    authority: fc.constantFrom('observed', 'reported'),
    call_id: fc.constantFrom('a', 'b', 'c'),
    turn: fc.option(fc.nat(4), { nil: undefined }),
    ok: fc.boolean(),
    approved: fc.boolean(),
    loose: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(event, { maxLength: 30 }), (events) => {
      const ids = (passes) => events.flatMap((one, at) => (passes(one) ? `e${at}` : []));
      const claims = ids(({ type }) => type === 'claim').map((id) => ({ id }));
      const rows = timelineOf(
        runOf(
          events,
          claims,
          ids(({ type, loose }) => loose && type === 'result'),
        ),
      );
      const shown = unfold(rows, () => true).filter(({ kind }) => kind !== 'fold');
      expect(shown.map(({ key }) => key).sort()).toEqual(ids(() => true).sort());
      for (const { facts } of rows.filter(({ kind }) => kind === 'fold')) {
        expect(new Set(facts.map(({ entry }) => entry.authority)).size).toBe(1);
        expect(facts.filter(({ unbound }) => unbound)).toEqual([]);
      }
    }),
    { seed: 8 },
  );
});
