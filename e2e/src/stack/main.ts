import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Stack, startStack } from './stack';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

async function test({ env, runtime }: Stack, args: string[], signal: AbortSignal): Promise<void> {
  // The option takes every word up to the next option, so it comes after the caller's paths.
  const projects = args.some((arg) => arg.startsWith('--selectProjects')) ? [] : ['--selectProjects', 'cluster', 'e2e'];
  const jest = spawn(process.execPath, ['tools/jest.mjs', ...args, ...projects], {
    stdio: 'inherit',
    // A session token of the user's own would spoil the stack's keys.
    env: {
      ...process.env,
      AWS_SESSION_TOKEN: undefined,
      ...env,
      READBACK_TEST_STACK: 'cluster',
      READBACK_TEST_RUNTIME: runtime,
    },
  });
  signal.addEventListener('abort', () => jest.kill());
  const [status] = (await once(jest, 'exit')) as [number | null];
  process.exitCode = status ?? 1;
}

async function up({ env, runtime }: Stack, _args: string[], signal: AbortSignal): Promise<void> {
  const settings = { ...env, READBACK_SECRET: randomBytes(32).toString('hex') };
  for (const [name, value] of Object.entries(settings)) console.log(`export ${name}=${value}`);
  console.error(`Kafka, PostgreSQL and MinIO are up, as ${runtime}. Ctrl-C stops them and removes their data.`);
  while (!signal.aborted) await sleep(LONGEST_TIMER_MS, undefined, { signal }).catch(() => undefined);
}

const [name, ...args] = process.argv.slice(2);
const command = name === 'test' ? test : name === 'up' ? up : undefined;
if (!command) {
  console.error('Usage: node tools/cluster.mjs test [JEST ARGUMENTS] | up');
  process.exit(2);
}

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
const interrupted = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupted.abort());
console.error('Starting Kafka, PostgreSQL and MinIO...');
const stack = await startStack();
try {
  interrupted.signal.throwIfAborted();
  await command(stack, args, interrupted.signal);
} finally {
  await stack.stop();
}
