import { readFileSync } from 'node:fs';
import type { Fault } from './fault';

/** A child may end at any moment, and another fault may have ended the process itself. */
function unlessGone<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (['ESRCH', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

const send = (signal: NodeJS.Signals, pids: number[]) =>
  pids.forEach((pid) => unlessGone(() => process.kill(pid, signal)));

/** Stops the process before it lists the children, so that no more are born. */
function family(pid: number): number[] {
  process.kill(pid, 'SIGSTOP');
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return [...children.map(Number), pid];
}

/** SIGKILL and SIGSTOP of a process that the harness started. PostgreSQL has a child for each connection. */
export function signalFaults(target: string, pidOf: () => number | undefined, { withChildren = false } = {}): Fault[] {
  const victims = () =>
    unlessGone(() => [pidOf() ?? []].flat().flatMap((pid) => (withChildren ? family(pid) : pid))) ?? [];
  return [
    {
      kind: 'kill',
      target,
      inject() {
        send('SIGKILL', victims());
        return () => {};
      },
    },
    {
      kind: 'stop',
      target,
      inject() {
        const pids = victims();
        send('SIGSTOP', pids);
        return () => send('SIGCONT', pids);
      },
    },
  ];
}
