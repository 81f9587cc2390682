import { changeText, figure } from './figures';

const change = (absolute, absolute_percentage_points, relative_pct) => ({
  change: { absolute, absolute_percentage_points, relative_pct },
});

it('tells no data from zero, and keeps a small value', () => {
  expect([null, 0, 0.00042].map((value) => figure(value, 'percent'))).toEqual(['No data', '0%', '0.00042%']);
});

it('tells percentage points from relative change', () => {
  expect(changeText(change(-2.5, -2.5, -50), 'percent')).toBe('−2.5 points (−50% relative)');
  expect(changeText(change(1200, null, null), 'ms')).toBe('+1,200 ms');
  expect(changeText(change(null, null, null), 'ms')).toBe('No comparison');
});
