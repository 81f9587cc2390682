import { execFile } from 'node:child_process';
import { bareEnv, BIN } from './process';

/** Runs the built command with no server named, and with `env` as all of Readback's settings. */
export const runOffline = (env: NodeJS.ProcessEnv, ...args: string[]) =>
  new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      process.execPath,
      [BIN, ...args],
      { env: { ...bareEnv(), ...env }, maxBuffer: Infinity },
      (_error, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
  });

/** Runs the built command against a server, with one of its keys. */
export const runCommand = ({ url, key }: { url: string; key: string }, ...args: string[]) =>
  runOffline({ READBACK_URL: url, READBACK_KEY: key }, ...args);
