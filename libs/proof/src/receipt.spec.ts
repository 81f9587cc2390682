import fc from 'fast-check';
import { checkpointText, NoteSigner, ProofError, readCheckpoint, verifyReceipt } from '.';
import { claims, logOf } from './testing/log';

const log = logOf(claims(11));
const receipt = log.receipt(6);

function codeOf(given, key = log.key) {
  try {
    return verifyReceipt(given, key) && 'holds';
  } catch (error) {
    if (error instanceof ProofError) return error.code;
    throw error;
  }
}

test('a receipt gives its entry and checkpoint', () => {
  expect(verifyReceipt(receipt, log.key)).toMatchObject({
    entry: { seq: 6, workspace: 'acme', publisher: 'härness', role: 'observer', event: claims(7)[6] },
    checkpoint: { origin: 'readback/test/acme', size: 11 },
  });
});

test('no change of one character leaves it standing', () => {
  const texts = fc.constantFrom('entry', 'leaf', 'checkpoint', 0, 3);
  fc.assert(
    fc.property(texts, fc.nat(), fc.constantFrom(...'09Aa+/= \n"', ''), (field, place, character) => {
      const text = receipt[field] ?? receipt.proof[field];
      const at = place % text.length;
      fc.pre(text[at] !== character);
      const changed = text.slice(0, at) + character + text.slice(at + 1);
      const change = typeof field === 'string' ? { [field]: changed } : { proof: receipt.proof.with(field, changed) };
      return codeOf({ ...receipt, ...change }) !== 'holds';
    }),
    { seed: 5, numRuns: 150 },
  );
});

test.each([
  ['another index', { index: 7 }, 'bad_proof'],
  ['an index as text', { index: '6' }, 'malformed'],
  ["another entry's text", { entry: log.receipt(5).entry }, 'bad_entry'],
  ['no proof', { proof: undefined }, 'malformed'],
  ['a field that it does not prove', { status: 'supported' }, 'malformed'],
  ['an earlier checkpoint', { checkpoint: log.checkpoint(8) }, 'bad_proof'],
  [
    'a checkpoint of another key with the same name',
    { checkpoint: logOf(claims(11), 2).checkpoint() },
    'bad_signature',
  ],
  ['an unsigned checkpoint', { checkpoint: `${receipt.checkpoint.split('\n\n')[0]}\n\n` }, 'bad_signature'],
  [
    "another log's checkpoint, though this key signed it",
    {
      checkpoint: log.signer.sign(checkpointText({ ...readCheckpoint(receipt.checkpoint), origin: 'readback/x/acme' })),
    },
    'bad_signature',
  ],
])('it fails with %s', (_, change, code) => {
  expect(codeOf({ ...receipt, ...change })).toBe(code);
});

test.each([[null], [[]], ['text'], [7]])('%j is no receipt', (given) => expect(codeOf(given)).toBe('malformed'));

test.each(['', 'name+00000000+AAAA', log.key.replace('acme', 'acmf')])('%j is no key', (key) => {
  expect(codeOf(receipt, key)).toBe('invalid_key');
});

test("a witness's signature beside the log's does no harm", () => {
  const [text] = receipt.checkpoint.split('\n\n');
  const cosigned = new NoteSigner('witness.example', new Uint8Array(32)).sign(`${text}\n`).split('\n\n')[1];
  expect(codeOf({ ...receipt, checkpoint: receipt.checkpoint + cosigned })).toBe('holds');
});
