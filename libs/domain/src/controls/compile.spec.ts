import { controlDefinition, validate } from '@readback/contracts';
import { expression } from './cel';
import { compileControl } from './compile';

const action = { name: 'pay' };

it.each([
  [{}, /needs at least one of action/],
  [{ action: { name: 'pay', argumnets: {} } }, /^action\.argumnets: unknown field/],
  [{ action: { name: 'pay', arguments: { a: '{entiy}' } } }, /^action\.arguments\.a: unknown template \{entiy\}/],
  [{ action: { name: 'pay', arguments: { a: '{result.id}' } } }, /^action\.arguments\.a: .*confirming result/],
  [{ action: { name: 'pay', arguments: { a: '{{entity}}' } } }, /write \{entity\}, not/],
  [{ action: { name: 'pay', arguments: { a: '{ entity }' } } }, /unknown template/],
  [{ action: { name: 'pay', arguments: { a: { entity: null } } } }, /in quotes/],
  [{ action: { name: 'pay', assert: 'arguments.' } }, /^action\.assert: not valid CEL/],
  [{ action: { name: 'pay', assert: 'args.a == 1' } }, /^action\.assert: unknown variable args/],
  [{ action: { name: 'pay', assert: 'arguments.a.includes("b")' } }, /^action\.assert: unknown function includes/],
  [
    { action: { name: 'pay', result: { assert: 'output.n + 1 == 2' } } },
    /^action\.result\.assert: JSON numbers are doubles/,
  ],
  [{ action, claims_from: { says: ['ok', '(?<=a)(b'] } }, /^claims_from\.says\[1\]: /],
  [{ action, claims_from: { calls: true } }, /^claims_from\.calls: needs/],
  [{ action, level: 'verified' }, /^level: needs a verification/],
  [{ action, evidence_required: ['post_condition'] }, /^evidence_required\[0\]: needs a verification/],
  [{ action, valid_for: '1 day' }, /^valid_for: must be a duration/],
  [
    { verification: { after: [{ capability: 'c', absent: true, recheck: ['1h', '1d'] }] } },
    /^verification.after\[0].recheck\[1]: needs a valid_for longer than 1d/,
  ],
  [
    { verification: { after: [{ capability: 'c', absent: true, within: '2d' }] } },
    /within: needs a valid_for longer than 2d/,
  ],
  [{ verification: { after: [{ capability: 'c' }] } }, /^verification\.after\[0\]: needs either expect/],
])('refuses %j', (control, message) => {
  expect(() => compileControl(validate(controlDefinition, { id: 'c', ...control }), 1)).toThrow(message);
});

describe('the cost of CEL', () => {
  const state = { list: [...Array(2_000).keys()], text: 'x'.repeat(500_000) };
  const doubling = Array.from({ length: 40 }, (_, n) => n).reduceRight(
    (inner, n) => `[s${n} + s${n}].all(s${n + 1}, ${inner})`,
    'true',
  );

  it.each([
    'state.list.all(a, state.list.all(b, state.list.all(c, a + b + c >= 0.0)))',
    'state.list.all(a, !state.text.contains("y"))',
    'state.list.all(a, state.list == state.list)',
    'state.list.all(a, state.list.all(b, a >= 0)) || true',
    `["xx"].all(s0, ${doubling})`,
  ])('makes %s neither true nor false', (source) => {
    expect(expression(source, ['state']).test({ state })).toEqual({
      holds: undefined,
      why: expect.stringContaining('steps'),
    });
  });

  it.each([
    'state.list.filter(a, a >= 1000).map(a, a * 2.0).size() == 1000',
    'state.list.exists_one(a, a == state.list[7]) && size(state.text) > 1',
    'state.text.matches("^(x+)+$") && !has(state.other) && "list" in state',
  ])('leaves room for %s', (source) => {
    expect(expression(source, ['state']).test({ state })).toEqual({ holds: true });
  });
});
