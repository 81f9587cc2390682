import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Api } from './testing/api';
import { runCommand } from './testing/command';
import { eventually } from './testing/eventually';
import { bareEnv } from './testing/process';
import { startServer } from './testing/server';

const INSTALL_MS = 900_000;
const { version, devDependencies } = JSON.parse(await readFile('package.json', 'utf8'));

// A user's shell has neither the settings nor the programs that `npm run` hands to this test.
const env = Object.fromEntries(Object.entries(bareEnv()).filter(([name]) => !/^npm_(?!config_)|_prefix$/.test(name)));
env.PATH = env.PATH.replaceAll(/[^:]*node_modules[^:]*:/g, '');

const run = async (cwd, [program, ...args], settings = {}) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...env, ...settings } })).stdout;

let folder;
beforeAll(async () => (folder = await mkdtemp(join(tmpdir(), 'readback-release-'))));
afterAll(() => rm(folder, { recursive: true, force: true }));

async function projectWith(name, ...packages) {
  const project = join(folder, name);
  await mkdir(project);
  await writeFile(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await run(project, ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages]);
  return project;
}

async function tarball() {
  await run('.', ['npm', 'pack', '--pack-destination', folder]);
  return join(folder, `readback-${version}.tgz`);
}

/** A repository of the working tree as it is now, committed or not. */
async function gitUrl() {
  const repository = join(folder, 'readback.git');
  await run('.', ['git', 'init', '--quiet', '--bare', repository]);
  const git = ['git', '--git-dir', repository, '--work-tree', '.', '-c', 'user.name=t', '-c', 'user.email=t@t.invalid'];
  await run('.', [...git, 'add', '--all']);
  await run('.', [...git, 'commit', '--quiet', '--no-gpg-sign', '--message', 'The working tree']);
  return `git+file://${repository}`;
}

/** The page answers, and so does each file that it loads. */
async function expectPage(url) {
  const page = await fetch(url);
  const files = [...(await page.text()).matchAll(/(?:src|href)="([^"]+\.(?:js|css))"/g)].map(([, file]) => file);
  expect(files.length).toBeGreaterThan(1);
  for (const file of files) expect([file, (await fetch(new URL(file, page.url))).status]).toEqual([file, 200]);
}

test.each([
  ['tarball', tarball],
  ['git-url', gitUrl],
])(
  'installed from a %s, it plays the demo, serves the console and carries its notices',
  async (name, source) => {
    const project = await projectWith(name, await source());
    const installed = join(project, 'node_modules/readback');
    expect((await readdir(installed)).sort()).toEqual(['LICENSE', 'README.md', 'dist', 'package.json']);
    const notices = await readFile(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const bundled of ['@nestjs/core', 'commander', 'react-dom', 'swagger-ui-dist'])
      expect(notices).toContain(`\n${bundled} ${devDependencies[bundled]} (`);

    const bin = join(project, 'node_modules/.bin/readback');
    const server = spawn(bin, ['serve', '--demo', '--port', '0'], { cwd: project, env });
    const exited = once(server, 'close');
    let output = '';
    for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (output += text));
    try {
      const hasEnded = (text) => text.includes('Ctrl-C') || server.exitCode !== null;
      await eventually(() => output, hasEnded, 120_000);
      expect(output).toMatch(/really was blocked +verified +supported\n[^]*nothing changed +confirmed +contradicted/);
      const [, url, key] = /(http\S+)\/#key=(\S+)/.exec(output);
      await expectPage(`${url}/`);
      await expectPage(`${url}/docs`);
      expect(await run(project, [bin, 'claims', '--finding', 'no_action'], { READBACK_KEY: key })).toContain('card_');
      // The SQL parser is not bundled, and is loaded only for a definition that has a query.
      const metric = { id: 'm', source: 's', unit: 'u', rows: 'select from', value: 'count(*)' };
      const refused = await new Api(url, key).request('POST', '/v1/definitions', { metrics: [metric] });
      expect(refused.text).toContain('syntax error');
    } finally {
      server.kill('SIGINT');
      await exited;
    }
    expect(server.exitCode).toBe(0);
  },
  INSTALL_MS,
);

test(
  "the SDK's tarball type-checks and runs in a plain TypeScript project",
  async () => {
    const sdk = (await run('.', [process.execPath, 'tools/pack-sdk.mjs', folder])).trim();
    const tools = ['typescript', '@types/node'].map((name) => `${name}@${devDependencies[name]}`);
    const project = await projectWith('sdk', sdk, ...tools);
    const notices = await readFile(join(project, 'node_modules/@readback/sdk/THIRD-PARTY-NOTICES.txt'), 'utf8');
    expect(notices).toContain('\n@noble/curves ');

    await cp('examples/sdk/refund.ts', join(project, 'refund.ts'));
    const tsc = 'node_modules/.bin/tsc --strict --module nodenext --target es2022 --lib es2023 --types node';
    await run(project, [...tsc.split(' '), 'refund.ts']);
    await writeFile(
      join(project, 'wrong.ts'),
      "import type { Claim } from '@readback/sdk';\nexport const status: Claim['status'] = 'fine';",
    );
    await expect(run(project, [...tsc.split(' '), '--skipLibCheck', 'wrong.ts'])).rejects.toMatchObject({
      stdout: expect.stringContaining(`Type '"fine"' is not assignable`),
    });

    const server = await startServer();
    try {
      await runCommand(server, 'apply', 'examples/sdk/controls.yaml');
      const { url, key } = await server.admin.as('observer');
      expect(await run(project, ['node', 'refund.js'], { READBACK_URL: url, READBACK_KEY: key })).toBe(
        'order_7: Your refund is done.\norder_13: held back (tool_error)\n',
      );
    } finally {
      await server.stop();
    }
  },
  INSTALL_MS,
);
