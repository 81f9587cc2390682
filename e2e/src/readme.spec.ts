import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually } from './testing/eventually';
import { bareEnv, BIN, serve } from './testing/process';

const README = readFileSync('README.md', 'utf8');
const example = (name) => readFileSync(`examples/first-claim/${name}`, 'utf8').replace(/^#.*\n/, '');

it.each(['readback.yaml', 'controls.yaml', 'events.jsonl'])('shows %s as it is', (name) => {
  expect(README).toContain(example(name));
});

it('takes a new user to a verified claim, and then to a contradicted one', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'readback-readme-'));
  const env = { READBACK_DATA: join(folder, 'data') };
  const server = await serve(/npm start -- (.*)/.exec(README)[1].split(' '), env);
  const readback = (...args) =>
    promisify(execFile)(process.execPath, [BIN, ...args], { env: { ...bareEnv(), ...env } });
  const claims = async () => (await readback('claims')).stdout;
  try {
    const steps = README.slice(README.indexOf('## Your first'), README.indexOf('The claim is `verified`'));
    for (const [, args] of steps.matchAll(/^npx readback (.*)/gm)) await readback(...args.split(' '));
    expect(await eventually(claims, (table) => table.includes('verified'))).toMatch(/supported.*order_1/);

    await writeFile(
      join(folder, 'more.jsonl'),
      example('events.jsonl').replaceAll('chat-1', 'chat-2').replaceAll('order_1', 'order_2'),
    );
    await readback('publish', join(folder, 'more.jsonl'));
    expect(await eventually(claims, (table) => table.includes('contradicted'))).toMatch(/contradicted.*order_2/);
  } finally {
    await server.end();
    await rm(folder, { recursive: true, force: true });
  }
});
