import fc from 'fast-check';
import { parseJson } from './json';
import { instantOf, momentOf } from './time';

const SEEDED = { seed: 1, numRuns: 300 };

it('keeps the digits of an integer that a double cannot hold, and changes nothing else', () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', ' ', ',', '12345678901234567', 'a', '\ud800') });
  fc.assert(
    fc.property(
      text,
      fc.bigInt({ min: -(10n ** 25n), max: 10n ** 25n }),
      fc.double({ min: -1e15, max: 1e15, noNaN: true }),
      (words, integer, double) => {
        const quoted = JSON.stringify(words);
        const kept = Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
        expect(parseJson(`{${quoted}:[${quoted},${integer}, ${double}]}`)).toEqual({
          [words]: [words, kept, double + 0],
        });
      },
    ),
    SEEDED,
  );
});

it('reads every RFC 3339 time as the platform does', () => {
  const date = fc.date({ min: new Date('0000-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });
  fc.assert(
    fc.property(
      date,
      fc.constantFrom('Z', 'z', '+05:30', '-11:00'),
      fc.constantFrom('T', 't', ' '),
      (time, zone, separator) => {
        const local = time.toISOString().slice(0, -1);
        expect(instantOf(local.replace('T', separator) + zone)).toBeCloseTo(Date.parse(local + zone.toUpperCase()), 0);
      },
    ),
    SEEDED,
  );
});

it.each([
  '2026-02-29T00:00:00Z',
  '2026-13-01T00:00:00Z',
  '2026-06-00T00:00:00Z',
  '2026-06-15T24:00:00Z',
  '2026-06-15T10:60:00Z',
  '2026-06-15T10:00:61Z',
  '2026-06-15T10:00:00+24:00',
  '2026-06-15T10:00:00',
  '2026-06-15',
])('takes %s for no time', (text) => expect(instantOf(text)).toBeNaN());

it('reads milliseconds exactly, a bare date as an edge of its day, and a space as the plus that a URL lost', () => {
  for (let ms = 0; ms < 1000; ms++)
    expect(instantOf(new Date(1_781_520_363_000 + ms).toISOString())).toBe(1_781_520_363_000 + ms);
  expect(Math.floor(momentOf('2026-06-15', 'end'))).toBe(Date.parse('2026-06-15T23:59:59.999Z'));
  expect(momentOf('2026-06-15T12:00:00 02:00', 'end')).toBe(Date.parse('2026-06-15T10:00:00Z'));
});
