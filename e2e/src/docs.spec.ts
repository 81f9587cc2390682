import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { globSync } from 'tinyglobby';

const read = (file) => readFileSync(file, 'utf8');
const PAGES = globSync(['*.md', 'docs/**/*.md', 'infra/*.md']);
const FENCED = /^```[^]*?^```$/gm;

/** Each match in each page, as the page and the match's groups. */
const matches = (pattern, textOf = read) =>
  PAGES.flatMap((page) => [...textOf(page).matchAll(pattern)].map((match) => [page, ...match.slice(1)]));
const proseOf = (page) => read(page).replace(FENCED, '');

test('the references and snippets are what "npm run docs" writes', async () => {
  const checked = await promisify(execFile)(process.execPath, ['tools/run-ts.mjs', 'tools/docs/main.ts', '--check']);
  expect(checked.stderr).toBe('');
});

test('every link leads to a file and a heading', () => {
  const anchorsOf = (page) =>
    [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = matches(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g, proseOf).filter(([page, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('every script and file that a page names is there', () => {
  const { scripts } = JSON.parse(read('package.json'));
  expect(matches(/npm run (?:-s )?([\w:]+)/g).filter(([, script]) => !scripts[script])).toEqual([]);
  const paths = matches(/[ `]((?:apps|e2e|examples|infra|libs|tools)\/[\w./-]*\w)(?![\w./-]*[*{])/g);
  expect(paths.filter(([, path]) => !existsSync(path))).toEqual([]);
});

test('every command and option that a page shows is there', () => {
  const helps = read('docs/reference/commands.md').split(/^## `readback (.*)`$/m);
  const helpOf = (command) => helps.filter((_, at) => at % 2 === 0 && `${helps[at - 1]} `.startsWith(`${command} `));
  const wrong = matches(/(?:^|`|\$\(|[|$] |npx )readback ([a-z]+)( [a-z]+\b)?([^`|#)\n]*)/gm).filter(
    ([, command, word = '', rest]) => {
      const help = helpOf(helps.includes(command + word) ? command + word : command).join();
      const options = rest.split(' -- ')[0].match(/(?<=[ []--)[a-z-]+/g) ?? [];
      return !help || options.some((name) => name !== 'help' && !new RegExp(`--${name}\\s`).test(help));
    },
  );
  expect(wrong).toEqual([]);
});

test('the manual names every setting that is read from the environment', () => {
  const manual = PAGES.map(read).join();
  const sources = globSync('{apps,libs}/*/src/**/*.ts', { ignore: ['**/*.{spec,data,cluster}.ts', '**/testing/**'] });
  const names = sources.flatMap((file) => read(file).match(/\b(READBACK|KAFKA|S3)_[A-Z_]*[A-Z]\b/g) ?? []);
  expect([...new Set(names)].filter((name) => !manual.includes(name))).toEqual([]);
});
