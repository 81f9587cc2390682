// The fixtures were issued by the demo and are never made anew: every later version must accept them.
import { readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runOffline } from './testing/command';

const fixture = (name) => join('e2e/src/fixtures/proofs', name);
const [EXPORT, RECEIPT, KEY, KEPT] = ['export.jsonl', 'receipt.json', 'key.txt', 'checkpoint.txt'].map((name) =>
  readFileSync(fixture(name), 'utf8'),
);
const LINES = EXPORT.split(/(?<=\n)/);
const transferred = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}\r\n`;

let folder;
let files = 0;
beforeAll(async () => (folder = await mkdtemp(join(tmpdir(), 'readback-verify-'))));
afterAll(() => rm(folder, { recursive: true }));

async function saved(content) {
  const path = join(folder, `file-${files++}`);
  await writeFile(path, content);
  return path;
}
const verify = async (content, ...args) => runOffline({}, 'verify', await saved(content), '--key', KEY.trim(), ...args);

test('an export is proven and regraded, and what was not checked is said', async () => {
  const { code, stdout } = await verify(EXPORT);
  expect(code).toBe(0);
  expect(stdout).toMatch(/contradicted +claimed +wrong_entity,not_applied +Your card has been blocked/);
  expect(stdout).toContain('Regraded 5 claims: 1 supported, 4 contradicted, 0 uncertain, 0 unchecked.');
  expect(stdout).toMatch(/Not checked: the bytes of artifacts/);
});

test('a BOM, CRLF and blank lines change nothing, in any of the files', async () => {
  const trust = ['--key', await saved(transferred(KEY)), '--checkpoint', await saved(transferred(KEPT)), '--json'];
  const [exported, receipt] = await Promise.all([
    verify(transferred(EXPORT), ...trust),
    verify(transferred(RECEIPT), ...trust, '--consistency', fixture('consistency.json')),
  ]);
  expect(JSON.parse(exported.stdout)).toMatchObject({ ok: true, size: 45, counts: { claims: 5, supported: 1 } });
  expect(JSON.parse(receipt.stdout)).toMatchObject({ ok: true, entry: { seq: 18, event: { name: 'block_card' } } });
});

test('a kept receipt serves as a kept checkpoint', async () => {
  const { stdout } = await verify(EXPORT, '--checkpoint', fixture('receipt.json'));
  expect(stdout).toContain('It extends the kept checkpoint of size 45.');
});

test.each([
  ['a receipt on one line', JSON.stringify(JSON.parse(RECEIPT)), 'The receipt holds: this is seq 18'],
  ['a checkpoint', KEPT, 'The checkpoint holds'],
])('%s passes', async (_, content, said) => {
  expect(await verify(content)).toMatchObject({ code: 0, stdout: expect.stringContaining(said) });
});

test.each([
  ['an empty file', '\n', 'the file is empty'],
  ['a shortened export', LINES.slice(0, -1).join(''), 'it has 44 of 45 entries'],
  ['an export that ends within a line', EXPORT.slice(0, -20), 'line 46: the line of seq 44 is not a whole JSON object'],
  ['an export without its header', LINES.slice(1).join(''), 'not the header'],
  [
    'a reordered export',
    LINES.with(7, LINES[8]).with(8, LINES[7]).join(''),
    'line 8: seq 6 is missing or out of order',
  ],
  ['an edited export', EXPORT.replace('"mismatch"', '"match"'), 'was changed'],
  ['an export that is not UTF-8', Buffer.from(EXPORT.replace('—', '\x97'), 'latin1'), 'not valid UTF-8'],
  ['an edited receipt', RECEIPT.replace('card_506', 'card_507'), 'not the one that the leaf names'],
  ['a receipt that repeats a member', RECEIPT.replace('{', '{"entry":"{\\"forged\\":1}",'), 'repeats a member'],
  ['a file of another kind', `# Notes\n${RECEIPT}`, 'line 1 is not the start of a receipt'],
  ['half a receipt', RECEIPT.slice(0, 500), 'not a whole JSON object'],
])('%s fails, and shows no verdict', async (_, content, message) => {
  expect(await verify(content)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
});

test('a forged kept checkpoint fails, and a mistyped key is a mistake of usage', async () => {
  const forged = await verify(EXPORT, '--checkpoint', await saved(KEPT.replace('\n11\n', '\n12\n')), '--json');
  expect([forged.code, JSON.parse(forged.stdout)]).toMatchObject([1, { ok: false, code: 'bad_signature' }]);
  expect(await verify(EXPORT, '--key', 'rb_secret')).toMatchObject({
    code: 2,
    stderr: expect.not.stringContaining('rb_secret'),
  });
});
