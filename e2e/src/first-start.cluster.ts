import { join } from 'node:path';
import { Api } from './testing/api';
import { eventually } from './testing/eventually';
import { openInstallation } from './testing/installation';
import { whenReady } from './testing/server';

const START_MS = 200_000;

let site;
afterEach(() => site?.close());

it.each([
  ['with Kafka, before any projector', 'api', {}],
  ['without Kafka', 'api,projector', { KAFKA_BROKERS: undefined }],
])(
  'migrates once, and shows only an admin key that works, when processes start together %s',
  async (_how, roles, env) => {
    site = await openInstallation(process.env, { ...env, READBACK_ADMIN_KEY: undefined });
    // Two of them share a data folder.
    const folders = ['one', 'one', 'two', 'three'].map((name) => join(site.data, name));
    const starts = Promise.all(folders.map((data) => site.start(roles, { args: ['--data', data] })));
    if (roles === 'api') {
      // A process pins the workspace just before it queues its genesis.
      const pinned = eventually(
        () => site.query('select from stream_pins').catch(() => []),
        (rows) => rows.length,
        START_MS,
      );
      await Promise.race([starts, pinned]);
      await site.start('projector');
    }
    const processes = await starts;
    await Promise.all(processes.map(whenReady));

    const applied = (await site.query('select name from migrations')).map(({ name }) => name);
    expect(applied).toEqual([...new Set(applied)]);
    const shown = new Set(processes.flatMap((one) => one.output().match(/\brb_[\w-]+/g) ?? []));
    expect(shown.size).toBe(1);
    const admin = new Api(processes[0].url, [...shown][0]);
    expect((await admin.all('/v1/events')).map(({ event }) => event.type)).toEqual(['genesis', 'key']);
  },
  2 * START_MS,
);
