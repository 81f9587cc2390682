import fc from 'fast-check';
import { assembling, pack, payloadsOf, unpack } from './replies';

const outcome = fc.oneof(
  fc.record({ seq: fc.nat(4), duplicate: fc.boolean() }),
  fc.record({ seq: fc.nat(), duplicate: fc.boolean(), id: fc.constant('another') }),
  fc.record({ code: fc.constant('forbidden'), message: fc.constantFrom('\0', '\ud800 é', '<>'.repeat(9000)) }),
);

test('fates arrive as they were, through payloads that NOTIFY takes', () => {
  fc.assert(
    fc.property(fc.array(outcome, { maxLength: 30 }), (outcomes) => {
      const drafts = outcomes.map((_, at) => ({ id: `draft ${at}` }));
      const fates = outcomes.map((fate, at) => ('code' in fate ? { ...fate } : { ...drafts[at], ...fate }));
      const payloads = payloadsOf([[7, pack(drafts, fates)]]);
      expect(payloads.filter((payload) => !/^[ -~]+$/.test(payload) || payload.length >= 8000)).toEqual([]);
      expect(new Set(payloads).size).toBe(payloads.length);

      const heard = [];
      // A listener that connects late, or loses its connection, has only a part of a reply.
      const cut = payloadsOf([[6, [{ code: 'forbidden', message: 'x'.repeat(9000) }]]]);
      [cut[1], cut[0], ...payloads].forEach(assembling((replies) => heard.push(...replies)));
      expect(heard.map(([serial, packed]) => [serial, unpack(drafts, packed)])).toEqual([[7, fates]]);
    }),
    { seed: 1 },
  );
});

test('ten thousand new entries are one run', () => {
  const fates = Array.from({ length: 10_000 }, (_, at) => ({ id: `${at}`, seq: 5 + at, duplicate: false }));
  expect(pack(fates, fates)).toEqual([[5, 10_000, false]]);
});
