import fc from 'fast-check';
import { publishMany } from './testing/publish-many';
import { startServer } from './testing/server';

const START = Date.parse('2026-06-15T00:00:00Z');
const at = (second) => new Date(START + 1000 * second).toISOString();
const SIZE = 1_500;

/** Common and rare values, in stretches and alone, with times that mostly rise. */
const itemAt = (n) => ({
  ...(n % 389 === 7 ? { type: 'run_end' } : { summary: `Claim ${n}` }),
  run: `run-${n % 300}`,
  agent: n % 701 === 7 ? 'rare' : n < 600 ? 'early' : 'late',
  scope_key: n % 257 === 0 ? 'rare' : n % 2 === 0 ? 'even' : undefined,
  event_ts: at(n % 499 === 0 ? SIZE - n : n),
});

const optional = (values) => fc.option(values, { nil: undefined, freq: 2 });
const oneOf = (...values) => optional(fc.constantFrom(...values));
const below = (max) => optional(fc.nat(max));

it('pages the trail under any mix of filters as a plain search of all its entries would', async () => {
  const server = await startServer();
  try {
    const { admin } = server;
    const harness = await admin.as('observer', 'harness');
    const items = Array.from({ length: SIZE }, (_, n) => itemAt(n));
    // Uneven batches share blocks.
    for (let from = 0, size = 1; from < SIZE; from += size, size = 2 * size + 1)
      await publishMany(size === 15 ? harness : admin, items.slice(from, from + size));
    const entries = await admin.all('/v1/events', { limit: 1000 });
    expect(entries.length).toBeGreaterThan(SIZE);

    const filters = fc.record({
      type: oneOf('claim', 'run_end', 'genesis', 'turn'),
      publisher: oneOf('admin', 'admin', 'harness'),
      agent: oneOf('rare', 'early', 'late'),
      scope_key: oneOf('rare', 'even'),
      run: oneOf(undefined, undefined, 'run-7'),
      from: below(SIZE / 2),
      to: below(2 * SIZE),
      after_seq: below(SIZE / 2),
      as_of_seq: optional(fc.integer({ min: SIZE / 3, max: SIZE })),
      order: fc.constantFrom('oldest', 'newest'),
      limit: fc.constantFrom(90, 1000),
    });
    let found = 0;
    const agrees = async (filter) => {
      const { from, to, after_seq = -1, as_of_seq = Infinity } = filter;
      const expected = entries.filter(({ seq, publisher, recorded_at, event }) => {
        const second = (Date.parse(event.event_ts ?? recorded_at) - START) / 1000;
        const fields = { ...event, publisher };
        return (
          ['type', 'publisher', 'agent', 'scope_key', 'run'].every((name) =>
            [undefined, fields[name]].includes(filter[name]),
          ) &&
          seq > after_seq &&
          seq <= as_of_seq &&
          second >= (from ?? -Infinity) &&
          second <= (to ?? Infinity)
        );
      });
      if (filter.order === 'newest') expected.reverse();
      const times = { from: from === undefined ? from : at(from), to: to === undefined ? to : at(to) };
      const listed = await admin.all('/v1/events', JSON.parse(JSON.stringify({ ...filter, ...times })));
      expect(listed.map(({ seq }) => seq)).toEqual(expected.map(({ seq }) => seq));
      if (expected.length > 0) found++;
    };
    await fc.assert(fc.asyncProperty(filters, agrees), { seed: 256, numRuns: 200 });
    expect(found).toBeGreaterThan(50);
  } finally {
    await server.stop();
  }
});
