import { controlsFrom, yamlOf } from './control-yaml';

it('reads what it wrote, with the id first', () => {
  const controls = [{ action: { arguments: { id: '{entity}', note: null }, name: ['refund'] }, id: 'a' }];
  expect(yamlOf({ controls })).toMatch(/^controls:\n {2}- id: a\n/);
  expect(controlsFrom(yamlOf({ controls }))).toEqual(controls);
});

it('keeps every digit of a large integer', () => {
  expect(controlsFrom('controls: [{ id: a, n: 9007199254740993 }]')[0].n).toBe(9007199254740993n);
});

it('takes an empty text as no controls', () => {
  expect(controlsFrom('\n# nothing\n')).toEqual([]);
});

it.each([
  ['id: a', 'expected "controls:"'],
  ['controls: [', 'line 1'],
])('refuses %j', (text, message) => {
  expect(() => controlsFrom(text)).toThrow(message);
});
