import { Ajv } from 'ajv';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toProv } from './prov';

const path = join(process.env.READBACK_TEST_DATA ?? '../shared/data', 'vectors/prov/prov-json.schema.json');
// Ajv reads draft 7. Of what this draft 4 schema uses, only its own `id` is spelt otherwise there.
const { id, $schema, ...schema } = JSON.parse(readFileSync(path, 'utf8'));
const uri = /^[a-z][a-z0-9+.-]*:[\w:/#.-]*$/i;
const validate = new Ajv({ strict: false, formats: { uri, 'date-time': true } }).compile(schema);

const [claim, older, artifact, gone] = ['a', 'b', 'c', 'd'].map((digit) => digit.repeat(64));
const recorded = { seq: 3, recorded_at: '2026-06-15T10:46:03.120Z', authority: 'observed' };
const graph = {
  root: claim,
  direction: 'sources',
  nodes: [
    { id: claim, kind: 'claim', depth: 0, label: '"<\0', publisher: 'Zoë / bot', status: 'supported', ...recorded },
    { id: older, kind: 'claim', depth: 1, label: '', publisher: '__proto__', run: undefined, ...recorded },
    { id: artifact, kind: 'artifact', depth: 1, label: 'artifact', withheld: true, ...recorded },
    { id: gone, kind: 'missing', depth: 1, label: 'not in the ledger' },
  ],
  edges: [older, artifact, gone].map((to) => ({
    from: claim,
    to,
    relation: to === older ? 'supersedes' : 'cites',
    seq: 3,
  })),
  truncated: true,
  as_of_seq: 3,
  watermark: '2026-06-15T10:46:04.000Z',
};

test("PROV-JSON is valid against the W3C submission's schema, and names only what it declares", () => {
  const prov = JSON.parse(JSON.stringify(toProv(graph)));
  validate(prov);
  expect(validate.errors).toBeNull();
  expect(validate({ ...prov, truncated: true })).toBe(false);
  expect(Object.values(prov.agent)).toEqual([{ 'prov:label': 'Zoë / bot' }, { 'prov:label': '__proto__' }]);
  expect(
    Object.values(prov.wasDerivedFrom).map((edge) => prov.entity[edge['prov:usedEntity']]['readback:kind']),
  ).toEqual(['claim', 'artifact', 'missing']);
  expect(prov.entity['readback:graph']['readback:truncated']).toBe(true);
});
