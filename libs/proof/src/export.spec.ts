import fc from 'fast-check';
import { ExportVerifier, ProofError, verifyCheckpoint } from '.';
import { claims, logOf } from './testing/log';

const log = logOf(claims(9));
const { lines } = log;

function verify([header, ...entries], kept?: string) {
  const verifier = new ExportVerifier(header, log.key, kept === undefined ? kept : verifyCheckpoint(kept, log.key));
  const events = entries.map((line) => verifier.add(line).entry.event);
  verifier.finish();
  return events;
}

test('an export gives back any JSON that went in', () => {
  const events = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: 'binary' })), {
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(events, (given) => expect(verify(logOf(given).lines)).toEqual(JSON.parse(JSON.stringify(given)))),
    { seed: 5, numRuns: 40 },
  );
});

test('no change of one character leaves it standing', () => {
  fc.assert(
    fc.property(fc.nat(lines.length - 1), fc.nat(), fc.constantFrom(...'019af," ', ''), (line, place, character) => {
      const at = place % lines[line].length;
      fc.pre(lines[line][at] !== character);
      const changed = lines[line].slice(0, at) + character + lines[line].slice(at + 1);
      expect(() => verify(lines.with(line, changed))).toThrow(ProofError);
    }),
    { seed: 5, numRuns: 150 },
  );
});

test.each([
  ['without its last entry', lines.slice(0, -1), 'cut short: it has 8 of 9'],
  ['with only its header', lines.slice(0, 1), 'cut short: it has 0 of 9'],
  ['without its header', lines.slice(1), 'not the header'],
  ['without an inner entry', lines.toSpliced(4, 1), 'seq 3 is missing or out of order'],
  ['with two entries swapped', lines.with(3, lines[4]).with(4, lines[3]), 'seq 2 is missing or out of order'],
  ['with an entry added', logOf(claims(10)).lines.with(0, lines[0]), "seq 9 is past the checkpoint's end"],
  ['with an entry changed', lines.with(2, lines[2].replace('№ 1', '№ 2')), 'seq 1 was changed'],
  [
    'with an entry and its id changed',
    logOf(claims(9).with(1, { type: 'claim' })).lines.with(0, lines[0]),
    "checkpoint's root",
  ],
  ['with a time changed', lines.with(2, lines[2].replace('.002Z', '.003Z')), "checkpoint's root"],
  [
    'with a member that another parser might prefer',
    lines.with(2, lines[2].replace('{', '{"event":{},')),
    'not canonical',
  ],
])('it fails %s', (_, changed, message) => expect(() => verify(changed)).toThrow(message));

test('a kept checkpoint exposes a rewritten or shortened history, though the key signed it', () => {
  expect(verify(lines, log.checkpoint(5))).toHaveLength(9);
  expect(verify(lines, log.checkpoint())).toHaveLength(9);
  const rewritten = logOf(claims(9).with(1, { type: 'claim' })).lines;
  expect(verify(rewritten)).toHaveLength(9);
  expect(() => verify(rewritten, log.checkpoint(5))).toThrow(
    'the first 5 entries are not those of the kept checkpoint',
  );
  expect(() => verify(logOf(claims(4)).lines, log.checkpoint(5))).toThrow('ends at 4 entries');
});
