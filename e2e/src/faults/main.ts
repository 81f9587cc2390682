import { parseArgs } from 'node:util';
import { duration, durationMs, validate } from '@readback/contracts';
import { z } from 'zod';
import { KINDS } from './inject/fault';
import { runFaults } from './run';
import { summaryOf } from './summary';

const text = { type: 'string' } as const;
const { values } = parseArgs({ options: { seed: text, duration: text, stack: text, faults: text, at: text } });
const given = validate(
  z.object({
    seed: z.coerce.number().int().default(1),
    duration: duration.default('60s').transform(durationMs),
    stack: z.enum(['embedded', 'shared', 'cluster']).optional(),
    faults: z.array(z.enum(KINDS)).optional(),
    at: z.string().default('.'),
  }),
  { ...values, faults: values.faults?.split(',') },
);

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
// Each child process has a listener that kills it on exit.
process.setMaxListeners(30);
const interrupted = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupted.abort());

for (const stack of given.stack ? [given.stack] : (['embedded', 'cluster'] as const)) {
  if (interrupted.signal.aborted) break;
  const logs = `.cache/faults/${stack}-${given.seed}`;
  console.log(`Seed ${given.seed} on the ${stack} stack. The processes' logs will be in ${logs}.`);
  const outcome = await runFaults({
    stack,
    seed: given.seed,
    durationMs: given.duration,
    kinds: given.faults,
    at: new RegExp(given.at),
    logs,
    signal: interrupted.signal,
    report: (line) => console.log(`${new Date().toISOString().slice(11, 19)} ${line}`),
  });
  console.log(summaryOf(outcome));
  if (outcome.tally.objections.length > 0) process.exitCode = 1;
}
