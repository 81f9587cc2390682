// ESLint keeps the libraries and apps from importing each other in a circle. This does the same within them.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';

const SOURCES = globSync('{apps,libs}/*/src/**/*.{ts,tsx}', { ignore: ['**/*.{spec,data,cluster}.ts'] });

/** Each static import of a relative path, types included, as the two paths without extensions. */
const IMPORTS = SOURCES.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/ from '(\.[^']*)';/g)].map(([, path]) => [
    file.replace(/\.tsx?$/, ''),
    join(dirname(file), path),
  ]),
);

/** What is left of the edges once those that lead to or from no circle are taken away. */
function circlesIn(edges) {
  const [starts, ends] = [0, 1].map((side) => new Set(edges.map((edge) => edge[side])));
  const left = edges.filter(([from, to]) => ends.has(from) && starts.has(to));
  return left.length < edges.length ? circlesIn(left) : [...new Set(left.map((edge) => edge.join(' > ')))];
}

test('no files import each other in a circle', () => {
  expect(IMPORTS).toContainEqual(['libs/proof/src/index', 'libs/proof/src/receipt']);
  expect(circlesIn(IMPORTS)).toEqual([]);
});

test("nor do the server's folders", () => {
  const folders = IMPORTS.filter(([from]) => from.startsWith('apps/server/')).map((edge) =>
    edge.map((path) => path.split('/')[3]),
  );
  expect(circlesIn(folders.filter(([from, to]) => from !== to))).toEqual([]);
});
