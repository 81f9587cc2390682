// Packs @readback/sdk on its own and prints the tarball's path: node tools/pack-sdk.mjs [FOLDER]
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import ts from 'typescript';
import { writeNotices } from './notices.mjs';

const ENTRY = 'libs/sdk/src/index.ts';
const destination = resolve(process.argv[2] ?? '.');
process.chdir(resolve(import.meta.dirname, '..'));
const root = JSON.parse(readFileSync('package.json', 'utf8'));
const stage = mkdtempSync(join(tmpdir(), 'readback-sdk-'));
const types = join(stage, 'types');

/** An import of a declaration file as Node resolves it: relative, and with an extension. */
function specifierIn(file, specifier) {
  const library = /^@readback\/(\w+)$/.exec(specifier)?.[1];
  const target = library ? `${library}/src/index.js` : specifier === '#sha256' && 'proof/src/sha256.browser.js';
  if (target) return `./${relative(dirname(file), join(types, target)).replaceAll('\\', '/')}`;
  if (/(^|\/)\.\.?$/.test(specifier)) return `${specifier}/index.js`;
  return specifier.startsWith('.') ? `${specifier}.js` : specifier;
}

function emitTypes() {
  const { compilerOptions } = JSON.parse(readFileSync('tsconfig.base.json', 'utf8'));
  const declarations = { noEmit: false, declaration: true, emitDeclarationOnly: true, rootDir: 'libs', outDir: types };
  const { options } = ts.parseJsonConfigFileContent(
    { compilerOptions: { ...compilerOptions, ...declarations }, files: [ENTRY] },
    ts.sys,
    process.cwd(),
  );
  const { diagnostics } = ts.createProgram([ENTRY], options).emit(undefined, (file, text) => {
    const imports = /(?<=\bfrom |\bimport\()(['"])(.+?)\1/g;
    ts.sys.writeFile(
      file,
      text.replace(imports, (_, quote, specifier) => quote + specifierIn(file, specifier) + quote),
    );
  });
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
}

const manifest = {
  name: '@readback/sdk',
  version: root.version,
  description: 'The TypeScript client of Readback: records what an agent did and said, and awaits the grade',
  license: root.license,
  type: 'module',
  sideEffects: false,
  engines: root.engines,
  exports: { '.': { types: './types/sdk/src/index.d.ts', default: './index.js' } },
  // The types are inferred from zod schemas. No code of zod is loaded.
  dependencies: Object.fromEntries(['p-retry', 'zod'].map((name) => [name, `^${root.devDependencies[name]}`])),
};

try {
  const { metafile } = await build({
    metafile: true,
    absWorkingDir: process.cwd(),
    entryPoints: [ENTRY],
    outfile: join(stage, 'index.js'),
    bundle: true,
    platform: 'browser',
    format: 'esm',
    target: 'es2022',
    external: ['p-retry'],
    logLevel: 'warning',
  });
  writeNotices(stage, Object.keys(metafile.inputs));
  emitTypes();
  writeFileSync(join(stage, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  copyFileSync('LICENSE', join(stage, 'LICENSE'));
  copyFileSync('docs/sdk.md', join(stage, 'README.md'));
  mkdirSync(destination, { recursive: true });
  const pack = ['pack', '--silent', '--pack-destination', destination];
  console.log(join(destination, execFileSync('npm', pack, { cwd: stage, encoding: 'utf8' }).trim()));
} finally {
  rmSync(stage, { recursive: true });
}
