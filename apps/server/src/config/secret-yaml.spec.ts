import { parseSecretYaml } from './secret-yaml';

it('reads anchors, merges and empty sections', () => {
  expect(parseSecretYaml('a: &a { key: "*x,!y" }\nb: { <<: *a, more: }\nc:')).toEqual({
    a: { key: '*x,!y' },
    b: { key: '*x,!y', more: null },
    c: null,
  });
});

it.each(['!hunter2', '*hunter2', '|hunter2', '@hunter2', '"\\qhunter2"', 'hunter2: x', '{ key: ab,hunter2 }'])(
  'refuses the value %s by its place, and does not quote it',
  (value) => {
    expect(() => parseSecretYaml(`a: 1\nsecret: ${value}\n`)).toThrow(/^(?![^]*hunter2).* at line 2, column \d+/);
  },
);
