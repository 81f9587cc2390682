import fc from 'fast-check';
import { addressOf, fragmentOf, onward } from './address';

it('reads back any parameter that it wrote, after a URL has parsed it', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', minLength: 1 }), (id) => {
      const address = { path: '/runs', params: { id: `../?#%&=+ ${id}` } };
      expect(addressOf(new URL(fragmentOf(address), 'http://127.0.0.1').hash)).toEqual(address);
    }),
    { seed: 8 },
  );
});

it('carries the moment, and nothing else, to another page', () => {
  const from = addressOf('#/claims?status=uncertain&as_of_seq=0');
  expect(onward(from, '/runs', { id: 'a' })).toBe('#/runs?as_of_seq=0&id=a');
  expect(onward(from, undefined, { as_of_seq: undefined })).toBe('#/claims?status=uncertain');
});
