import { Shares } from './shares';

/** Takes until it is refused, and gives the releases. */
function fill(shares, workspace, amount = 1) {
  const releases = [];
  expect(() => {
    while (releases.length < 1000) releases.push(shares.take(workspace, amount));
  }).toThrow(expect.objectContaining({ code: 'overloaded' }));
  return releases;
}

test('each workspace gets half of what the others have left, and all comes back', () => {
  const shares = new Shares('things', { all: 64 });
  const taken = ['a', 'b', 'c'].map((workspace) => fill(shares, workspace));
  expect(taken.map(({ length }) => length)).toEqual([32, 16, 8]);
  for (const release of [...taken.flat(), ...taken.flat()]) release();
  expect(shares.taken).toBe(0);
  expect(fill(shares, 'c')).toHaveLength(32);
});

test('any amount can pass, and small ones of others pass beside it, within the reserve', () => {
  const shares = new Shares('things', { all: 10, reserve: 80 });
  shares.take('large', 500);
  expect(fill(shares, 'large')).toHaveLength(0);
  expect(fill(shares, 'medium', 11)).toHaveLength(0);
  expect(fill(shares, 'small')).toHaveLength(9);
  for (let workspace = 0; workspace < 200; workspace++) fill(shares, String(workspace));
  expect(shares.taken).toBeLessThanOrEqual(500 + 80);
});

test('lines are served in turn, each in its own order', async () => {
  const shares = new Shares('things', { all: 1 });
  const [first, served] = [shares.take('a'), []];
  const turns = ['a1', 'a2', 'a3', 'b1', 'b2', 'c1'].map(async (name) => {
    const release = await shares.queue(name[0], 1, 3_600_000);
    served.push(name);
    release();
  });
  expect(shares.waiting).toBe(6);
  first();
  await Promise.all(turns);
  expect(served).toEqual(['a1', 'b1', 'c1', 'a2', 'b2', 'a3']);
});

test('one that waits too long is refused, and takes nothing', async () => {
  const shares = new Shares('things', { all: 1 });
  const release = shares.take('a');
  await expect(shares.queue('b', 1, 1)).rejects.toMatchObject({ code: 'overloaded' });
  release();
  expect([shares.taken, shares.waiting]).toEqual([0, 0]);
});
