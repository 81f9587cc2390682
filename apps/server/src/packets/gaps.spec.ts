import { ingestGaps, watermarksOf } from './gaps';

const CUTOFF = '2026-06-15T12:00:00.000Z';
const WINDOW = { start: '2026-06-15T11:00:00.000Z', end: '2026-06-15T11:58:00.000Z' };
const TOLERANCE = { max_lag: '1m', silent_after: '15m' };

test.each([
  [-5, []],
  [60, []],
  [90, [{ kind: 'lagging', lag_seconds: 90, affects_window: false }]],
  [121, [{ kind: 'lagging', affects_window: true }]],
  [901, [{ kind: 'silent', affects_window: true }]],
])('a pipeline that is %i s behind has the gaps %j', (seconds, gaps) => {
  const watermarks = watermarksOf([{ name: 'eu', watermark: Date.parse(CUTOFF) - 1000 * seconds }], ['eu'], CUTOFF);
  expect(ingestGaps(watermarks, TOLERANCE, WINDOW, CUTOFF)).toMatchObject(gaps);
});

test('knowing nothing of the pipelines is a gap', () => {
  expect(ingestGaps([], undefined, WINDOW, CUTOFF)).toMatchObject([{ kind: 'unmonitored' }]);
  expect(ingestGaps([], TOLERANCE, WINDOW, CUTOFF)).toMatchObject([{ kind: 'silent' }]);
});
