import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

export const BIN = resolve('dist/readback.js');

/** The environment without any setting of Readback's, so that a test reaches only what it set up itself. */
export const bareEnv = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(READBACK_|DATABASE_URL|KAFKA_|S3_|AWS_)/.test(name)),
  );

/** Runs `readback serve` on a free port, and resolves once its output matches `ready`. */
export async function serve(args: string[], env: NodeJS.ProcessEnv = {}, ready = /listening on \S+\n/) {
  const child = spawn(process.execPath, [BIN, 'serve', '--port', '0', ...args], {
    env: { ...bareEnv(), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'close').then(([code]) => code as number | null);
  let output = '';
  await new Promise<void>((started, failed) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output += text;
        if (output.length < 100_000 && ready.test(output)) started();
      });
    }
    void exited.then((code) => failed(new Error(`serve exited with ${code}: ${output}`)));
  });
  return {
    url: /listening on (\S+)/.exec(output)![1]!,
    pid: child.pid!,
    exited,
    /** Standard output and error so far. */
    output: () => output,
    /** Gives the exit code. */
    end(signal: NodeJS.Signals = 'SIGINT') {
      child.kill(signal);
      return exited;
    },
  };
}
