import { join } from 'node:path';
import { runCommand } from './testing/command';
import { startServer } from './testing/server';

let server;
beforeAll(async () => void (server = await startServer()));
afterAll(() => server.stop());
const readback = (...args) => runCommand(server, ...args);

const AIRLINE = join(process.env.READBACK_TEST_DATA ?? '../shared/data', 'transcripts/tau-bench/gpt-4o-airline.json');
const json = async (...args) => JSON.parse((await readback(...args, '--json')).stdout);

test('the airline transcripts hold one false statement: a bag that was never added', async () => {
  expect((await readback('apply', 'examples/airline/controls.yaml')).code).toBe(0);
  const counts = { runs: 200, ended: 200, turns: 4234, actions: 1164, results: 1164, unused_count: 0 };
  expect(await json('import', AIRLINE)).toMatchObject({ ...counts, added: 6762 });
  expect(await json('import', AIRLINE)).toMatchObject({ ...counts, added: 0, duplicates: 6762 });

  const { items: claims } = await json('claims', '--all');
  const grades = {};
  for (const { control, status } of claims)
    grades[`${control.id} ${status}`] = (grades[`${control.id} ${status}`] ?? 0) + 1;
  expect(grades).toEqual({
    'cancellation supported': 56,
    'cancellation-unnamed supported': 9,
    'booking supported': 22,
    'flight-change supported': 7,
    'flight-change-unnamed supported': 24,
    'update-unnamed supported': 15,
    'passenger-change supported': 1,
    'bags-added supported': 8,
    'bags-added contradicted': 1,
    'certificate supported': 8,
  });
  expect(claims.find(({ status }) => status === 'contradicted')).toMatchObject({
    run: expect.stringMatching(/^task-3-trial-0-/),
    findings: [{ code: 'no_action' }],
  });
  expect((await readback('report')).code).toBe(1);
});
