import { execFile } from 'node:child_process';
import { bareEnv, BIN } from './process';

/** Runs the built command against a server, with one of its keys. */
export const runCommand = ({ url, key }: { url: string; key: string }, ...args: string[]) =>
  new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { ...bareEnv(), READBACK_URL: url, READBACK_KEY: key }, maxBuffer: Infinity };
    const child = execFile(process.execPath, [BIN, ...args], options, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
