import { valueSchema } from './parameters';

test.each([
  ['integer', '42', 42],
  ['integer', '9007199254740993', '9007199254740993'],
  ['integer', '4.5', undefined],
  ['number', '-0.25', -0.25],
  ['number', '', undefined],
  ['boolean', 'false', false],
  ['boolean', 0, undefined],
  ['string', 'a\0', undefined],
  ['timestamp', '2026-06-15 12:00:00+02:00', '2026-06-15T10:00:00.000Z'],
  ['timestamp', '2026-06-15T12:00:00', undefined],
  ['date', '2026-02-30', undefined],
])('the %s %j is read as %j', (type, given, expected) => {
  expect(valueSchema({ type }).safeParse(given).data).toBe(expected);
});

test('an enum is compared in normal form', () => {
  const schema = valueSchema({ type: 'integer', enum: [1, 2] });
  expect([schema.safeParse('2').data, schema.safeParse(3).error.issues[0].message]).toEqual([2, 'must be one of 1, 2']);
});
