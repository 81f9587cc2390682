import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { runCommand } from '../src/testing/command';
import { startServer, type TestServer } from '../src/testing/server';
import { inMs, latency, type Row, type Scenario, timed } from './scenario';

const TRIES = 5;

/** What a user waits for before anything is done. */
export const starts: Scenario = async () => {
  let server!: TestServer;
  const first = await timed(async () => (server = await startServer()));
  try {
    const node = await latency(() => promisify(execFile)(process.execPath, ['-e', '0']), TRIES);
    const command = async (name: string): Promise<Row> => {
      const ms = await latency(async () => {
        const { code, stderr } = await runCommand(server, name);
        if (code !== 0) throw new Error(`${name} exited with ${code}: ${stderr}`);
      }, TRIES);
      return { work: `readback ${name}`, measured: inMs(ms), ratio: ms / node, of: "Node's own start" };
    };
    return [
      await command('--help'),
      await command('claims'),
      { work: 'readback serve, the first time', measured: inMs(1000 * first) },
      { work: 'Stop it and start it again', measured: inMs(1000 * (await timed(() => server.restart()))) },
    ];
  } finally {
    await server.stop();
  }
};
