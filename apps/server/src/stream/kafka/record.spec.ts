import { draftOf } from '@readback/domain';
import { MAX_BATCH_BYTES } from '@readback/platform';
import fc from 'fast-check';
import { createHmac } from 'node:crypto';
import { Installation } from '../../config/installation';
import { RecordCodec, split } from './record';

const installation = new Installation('a secret of this test');
const codec = new RecordCodec(installation, 'log');
const draft = (text) => draftOf({ workspace: 'w', publisher: 'p', role: 'agent' }, { type: 'claim', summary: text });
const recordOf = (drafts) => ({ workspace: 'w', sender: 's', serial: 1, reply: true, tick: false, drafts });

test('a record comes back as it was written, whatever its texts', () => {
  const text = fc.string({ unit: fc.constantFrom('\n', '\r', '\0', '\ud800', '\u2028', '😀', '"', '\\', 'a') });
  fc.assert(
    fc.property(fc.array(fc.tuple(text, fc.option(text))), (pairs) => {
      const drafts = pairs.map(([summary, message]) => ({
        ...draft(summary),
        ...(message !== null && { objection: { code: 'forbidden', message } }),
      }));
      expect(codec.decode(3, codec.encode(3, recordOf(drafts)))).toEqual(recordOf(drafts));
    }),
    { seed: 1 },
  );
});

test('a record is good only on its own partition of its own topic and installation', () => {
  const record = codec.encode(3, recordOf([draft('a')]));
  expect([
    codec.decode(4, record),
    new RecordCodec(installation, 'other').decode(3, record),
    new RecordCodec(new Installation('another secret'), 'log').decode(3, record),
    codec.decode(3, { ...record, headers: { mac: 'short' } }),
  ]).toEqual(Array(4).fill(undefined));
});

test("a later release's record is an error, and is not passed over", () => {
  const value = Buffer.from('{"sequencing":999}');
  const mac = createHmac('sha256', installation.key('stream record')).update(`log\n0\n${value}`).digest('base64');
  expect(() => codec.decode(0, { value, headers: { mac } })).toThrow('upgrade this process');
});

test('drafts are split in order into records that fit, and one that cannot fit is refused', () => {
  const drafts = [1, 80_000, 80_000, 80_000, 80_000, 1_300_000, 1].map((length) => draft('€'.repeat(length)));
  const parts = split(drafts);
  expect(parts.flat()).toEqual(drafts);
  for (const part of parts) expect(codec.encode(0, recordOf(part)).value.length).toBeLessThan(MAX_BATCH_BYTES);
  expect(() => split([draft('€'.repeat(1_400_000))])).toThrow('does not fit');
});
