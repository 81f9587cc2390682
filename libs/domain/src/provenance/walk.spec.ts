import fc from 'fast-check';
import { walk } from './walk';

const UNBOUNDED = { depth: Infinity, nodes: 1_000, edges: 10_000, reads: 1_000 };

function terrainOf(pairs, guess = (nodes) => nodes) {
  const edges = pairs.map(([from, to]) => ({ dependent: `${from}`, source: `${to}`, relation: 'cites' }));
  const terrain = {
    reads: 0,
    beyond: (nodes, most) => Promise.resolve(guess(nodes, most)),
    leaving(nodes, most) {
      terrain.reads++;
      const found = nodes.flatMap((node) => edges.filter(({ dependent }) => dependent === node));
      return Promise.resolve({ edges: found.slice(0, most + 1), cut: found.length > most });
    },
  };
  return terrain;
}

/** By relaxing every edge until nothing changes. */
function distancesOf(pairs) {
  const distances = new Map([['0', 0]]);
  for (let pass = 0; pass <= pairs.length; pass++) {
    for (const [from, to] of pairs) {
      const through = distances.get(`${from}`) + 1;
      if (through < (distances.get(`${to}`) ?? Infinity)) distances.set(`${to}`, through);
    }
  }
  return distances;
}

const chain = (length) => Array.from({ length }, (_, at) => [at, at + 1]);
const node = fc.nat(14);

test('it finds the nearest nodes, is truncated just when it left some out, and no guess changes that', async () => {
  const graphs = fc
    .tuple(fc.nat(10), fc.array(fc.tuple(node, node)))
    .map(([length, more]) => [...chain(length), ...more]);
  const property = fc.asyncProperty(
    graphs,
    fc.nat(12),
    fc.integer({ min: 1, max: 16 }),
    fc.array(node),
    async (pairs, depth, nodes, guess) => {
      const bounds = { ...UNBOUNDED, depth, nodes };
      const walked = await walk(terrainOf(pairs), '0', 'sources', bounds);
      const all = distancesOf(pairs);
      const nearest = [...all.values()].filter((distance) => distance <= depth).sort((a, b) => a - b);
      expect([...walked.depths.values()]).toEqual(nearest.slice(0, nodes));
      for (const [name, distance] of walked.depths) expect(all.get(name)).toBe(distance);
      expect(walked.truncated).toBe(walked.depths.size < all.size);
      if (!walked.truncated) expect(walked.edges).toHaveLength(pairs.filter(([from]) => all.has(`${from}`)).length);
      expect(
        await walk(
          terrainOf(pairs, (own) => [...own, ...guess.map(String)]),
          '0',
          'sources',
          bounds,
        ),
      ).toEqual(walked);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 500 });
});

test('a chain takes few reads when it can be looked along, and is cut short when it cannot', async () => {
  const terrain = terrainOf(chain(900), ([first], most) =>
    Array.from({ length: most + 1 }, (_, at) => `${Number(first) + at}`),
  );
  expect(await walk(terrain, '0', 'sources', UNBOUNDED)).toMatchObject({ edges: { length: 900 }, truncated: false });
  expect(terrain.reads).toBeLessThan(10);
  const blind = await walk(terrainOf(chain(900)), '0', 'sources', { ...UNBOUNDED, reads: 50 });
  expect(blind).toMatchObject({ edges: { length: 50 }, truncated: true });
});

test('a dense graph stops at the bound on edges', async () => {
  const pairs = chain(20).flatMap(([from]) => chain(20).map(([to]) => [from, to]));
  const walked = await walk(terrainOf(pairs), '0', 'sources', { ...UNBOUNDED, edges: 100 });
  expect(walked).toMatchObject({ edges: { length: 100 }, truncated: true });
});
