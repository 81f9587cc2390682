import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { newInstallation, query } from '../stack/tenancy';
import { runOffline } from './command';
import { serve } from './process';
import type { Running } from './server';

export const ADMIN_KEY = 'the-admin-key-of-this-test';

/** Runs the built command with a server's settings, as an operator does. */
export async function operate(env: NodeJS.ProcessEnv, ...args: string[]) {
  const { code, stdout, stderr } = await runOffline(env, ...args);
  return { code, output: stdout + stderr };
}

/** An empty installation on a stack, whose processes a test starts one by one. */
export async function openInstallation(stack: NodeJS.ProcessEnv = process.env, settings: NodeJS.ProcessEnv = {}) {
  const env = { ...(await newInstallation(stack)), READBACK_ADMIN_KEY: ADMIN_KEY, ...settings };
  const data = await mkdtemp(join(tmpdir(), 'readback-test-'));
  const starts: Promise<Running>[] = [];
  const each = (work: (running: Running) => unknown) => Promise.allSettled(starts.map((start) => start.then(work)));
  return {
    env,
    data,
    query: <Row>(text: string, values?: unknown[]) => query<Row>(env.DATABASE_URL, text, values),
    start(roles: string, other: { env?: NodeJS.ProcessEnv; args?: string[]; ready?: RegExp } = {}) {
      const args = ['--data', data, '--roles', roles, ...(other.args ?? [])];
      starts.push(serve(args, { ...env, ...other.env }, other.ready));
      return starts.at(-1)!;
    },
    /** Ends every process that is left. */
    async close() {
      await each((running) => running.end('SIGKILL'));
      await rm(data, { recursive: true, force: true });
    },
  };
}
