import fc from 'fast-check';
import { compare, resultOf } from './compare';

const cells = (...periods) =>
  periods.map((aggregates, period) => ({ period, population: aggregates ? 1 : 0, aggregates: aggregates ?? [0] }));

test('the baseline is the mean of the periods, each with the same weight, that have a value', () => {
  expect(compare(cells([328, 10_000], [4, 100], undefined, [442, 10_000], [0, 0]), 'percent')).toMatchObject({
    current_value: 3.28,
    baseline_value: 4.21,
    change: { relative_pct: expect.closeTo(-22.09, 2), absolute_percentage_points: -0.93 },
    baseline_periods: 2,
  });
});

test.each([
  [[110], [100], 10, 'within_baseline'],
  [[1.1], [1], 10, 'within_baseline'],
  [[111], [100], 11, 'above_baseline'],
  [[-150], [-100], -50, 'below_baseline'],
  [[5], [0], null, 'above_baseline'],
  [[0], [0], null, 'within_baseline'],
  [undefined, [5], null, null],
  [[5], [NaN], null, null],
])('%j against %j is a change of %j, and %s at a threshold of 10', (current, baseline, relative, result) => {
  const comparison = compare(cells(current, baseline), 'ms');
  expect([comparison.change.relative_pct, resultOf(comparison, 10)]).toEqual([relative, result]);
});

test('whatever the source gives, every figure survives JSON and the order of the rows does not matter', () => {
  const aggregates = fc.option(fc.array(fc.option(fc.double()), { minLength: 1, maxLength: 2 }), { nil: undefined });
  const property = fc.property(fc.array(aggregates, { maxLength: 8 }), (periods) => {
    const comparison = compare(cells(...periods), 'percent');
    expect(JSON.parse(JSON.stringify(comparison))).toEqual(comparison);
    expect(compare(cells(...periods).reverse(), 'percent')).toEqual(comparison);
  });
  fc.assert(property, { seed: 7, numRuns: 1_000 });
});
