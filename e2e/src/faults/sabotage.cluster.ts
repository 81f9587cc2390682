import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { runFaults } from './run';

/** Each is a pattern that the built server must hold exactly once, and what to put there. */
const FENCE = [[/(from workspaces where name = \$1) for no key update/g, '$1']];
const DEDUPE = [
  [/^ *byId\(\w+\) \{/gm, '$& return;'],
  [/^ *byKeyOf\(\w+\) \{/gm, '$& return;'],
];
const OUTAGE = [[/=== 404\) return ABSENT/g, '>= 404) return ABSENT']];

/** Runs the harness on a copy of the build that is broken on purpose, and gives the objections. */
async function objectionsTo(patches, stack, answers) {
  await mkdir('.cache', { recursive: true });
  const folder = await mkdtemp(resolve('.cache/sabotage-'));
  try {
    await cp('dist', folder, { recursive: true });
    const files = (await readdir(folder)).filter((name) => name.endsWith('.js')).map((name) => join(folder, name));
    for (const [pattern, replacement] of patches) {
      let matches = 0;
      for (const file of files) {
        const code = await readFile(file, 'utf8');
        matches += code.match(pattern)?.length ?? 0;
        if (code.match(pattern)) await writeFile(file, code.replace(pattern, replacement));
      }
      if (matches !== 1) throw new Error(`The build has ${pattern} ${matches} times: bring this patch up to date.`);
    }
    const bin = join(folder, 'readback.js');
    const { tally } = await runFaults({
      stack,
      bin,
      seed: 1,
      kinds: ['stop'],
      durationMs: 0,
      answers,
      patienceMs: 3_000,
    });
    return tally.objections.map(({ rule, message }) => `${rule}: ${message}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

const TIMEOUT_MS = 600_000;

it.each([
  // Two servers then write one workspace's end at once, and the slower takes it back.
  ['the fence', FENCE, 'shared', 1_000, /^once: .* it was acknowledged, and is lost/],
  ['the dedupe', DEDUPE, 'embedded', 200, /^once: .* it is there \d+ times/],
  ['the rule that an outage is no mismatch', OUTAGE, 'embedded', 400, /^outage: .* is a mismatch/],
])(
  'objects to a server without %s',
  async (_what, patches, stack, answers, objection) => {
    expect(await objectionsTo(patches, stack, answers)).toContainEqual(expect.stringMatching(objection));
  },
  TIMEOUT_MS,
);
