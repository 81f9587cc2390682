import { GroupCommit } from './group-commit';

it('commits in order, in shared groups of bounded weight, and fails only the value that failed', async () => {
  const groups = [];
  const commits = new GroupCommit(
    async (key, values) => {
      groups.push([key, ...values]);
      if (values.includes('bad')) throw new Error('no');
      return values.map((value) => value.toUpperCase());
    },
    { group: 2, queue: 5 },
  );
  const results = await Promise.allSettled([
    ...['a', 'b', 'bad', 'c', 'd', 'late'].map((value) => commits.submit('one', value)),
    commits.submit('two', 'e'),
  ]);
  expect(results.map(({ value, reason }) => value ?? reason.code ?? reason.message)).toEqual([
    'A',
    'B',
    'no',
    'C',
    'D',
    'overloaded',
    'E',
  ]);
  expect(groups.filter(([key]) => key === 'one')).toEqual([
    ['one', 'a', 'b'],
    ['one', 'bad', 'c'],
    ['one', 'bad'],
    ['one', 'c'],
    ['one', 'd'],
  ]);
});
