import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { canonical, Frontier, NoteVerifier, provesConsistency, provesInclusion, sha256 } from '.';

const folder = join(process.env.READBACK_TEST_DATA ?? '../shared/data', 'vectors');
const text = (path) => readFileSync(join(folder, path), 'utf8');
const json = (path) => JSON.parse(text(path));
const hex = (base64) => Buffer.from(base64 ?? '', 'base64').toString('hex');

test.each(readdirSync(join(folder, 'jcs/input')))('RFC 8785: %s', (file) => {
  expect(canonical(json(`jcs/input/${file}`))).toBe(text(`jcs/output/${file}`));
});

test('RFC 6962: the root at each size', () => {
  const { leavesHex, rootHexBySize } = json('rfc6962/roots.json');
  const tree = new Frontier();
  const roots = [tree.root()];
  for (const leaf of leavesHex) {
    tree.append(sha256(Buffer.from(`00${leaf}`, 'hex')));
    roots.push(tree.root());
  }
  expect(roots).toEqual(rootHexBySize);
});

test.each(json('rfc6962/inclusion.json'))(
  'RFC 6962: $file',
  ({ leafIdx, treeSize, root, leafHash, proof, wantErr }) => {
    const head = { size: treeSize, root: hex(root) };
    expect(provesInclusion(hex(leafHash), leafIdx, head, (proof ?? []).map(hex))).toBe(!wantErr);
  },
);

test.each(json('rfc6962/consistency.json'))('RFC 6962: $file', ({ size1, size2, root1, root2, proof, wantErr }) => {
  const [older, newer] = [
    { size: size1, root: hex(root1) },
    { size: size2, root: hex(root2) },
  ];
  expect(provesConsistency(older, newer, (proof ?? []).map(hex))).toBe(!wantErr);
});

test("C2SP: the specification's signed note", () => {
  const { vkey, note } = json('c2sp/signed-note.json');
  expect(new NoteVerifier(vkey).open(note)).toBe('This is an example message.\n');
  expect(() => new NoteVerifier(vkey).open(note.replace('an example', 'another'))).toThrow('changed after');
});
