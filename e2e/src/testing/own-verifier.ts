// A verifier written from docs/proofs.md, with Node's crypto and none of Readback's code.
import assert from 'node:assert/strict';
import { createHash, createPublicKey, verify } from 'node:crypto';

const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();
const bytes = (base64) => Buffer.from(base64, 'base64');
const node = (left, right) => sha256('\x01', left, right);

export function openCheckpoint(note, key) {
  const [, name, id, encoded] = /^([^+]+)\+([0-9a-f]{8})\+(.+)$/.exec(key);
  assert.equal(sha256(`${name}\n`, bytes(encoded)).toString('hex', 0, 4), id);
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: bytes(encoded).toString('base64url', 1) };
  const [origin, size, root, , line] = note.split('\n');
  const signature = bytes(line.slice(`— ${name} `.length));
  assert.deepEqual([origin, signature.toString('hex', 0, 4)], [name, id]);
  const signed = Buffer.from(`${origin}\n${size}\n${root}\n`);
  assert(verify(null, signed, createPublicKey({ key: jwk, format: 'jwk' }), signature.subarray(4)));
  return { size: Number(size), root };
}

export function checkReceipt({ entry, leaf, index, proof, checkpoint }, key) {
  const { size, root } = openCheckpoint(checkpoint, key);
  assert.deepEqual([JSON.parse(leaf).id, JSON.parse(leaf).seq], [sha256(entry).toString('hex'), index]);
  assert(index < size);
  const siblings = proof.map(bytes);
  let hash = sha256('\0', leaf);
  for (let at = index, last = size - 1; last > 0; at >>= 1, last >>= 1) {
    if (at % 2 === 1) hash = node(siblings.shift(), hash);
    else if (at < last) hash = node(hash, siblings.shift());
  }
  assert.deepEqual([hash.toString('base64'), siblings], [root, []]);
  return JSON.parse(entry);
}

/** Gives the number of entries. */
export function checkExport(text, key) {
  const [header, ...lines] = text.split('\n').slice(0, -1);
  const { size, root } = openCheckpoint(JSON.parse(header).checkpoint, key);
  let level = lines.map((line, seq) => {
    const { id, publisher, recorded_at, role, workspace } = JSON.parse(line);
    const members = (object) => `,${JSON.stringify(object).slice(1)}`;
    const tail = members({ id, publisher, recorded_at, role, seq, workspace });
    assert(line.endsWith(tail));
    assert.equal(sha256(line.slice(0, -tail.length), members({ publisher, role, workspace })).toString('hex'), id);
    return sha256('\0', JSON.stringify({ id, recorded_at, seq }));
  });
  while (level.length > 1)
    level = level.flatMap((hash, at, all) => (at % 2 === 1 ? [] : [all[at + 1] ? node(hash, all[at + 1]) : hash]));
  assert.deepEqual([lines.length, level[0].toString('base64')], [size, root]);
  return size;
}
