import { readdirSync, readFileSync } from 'node:fs';
import type { Bench } from './scenario';

/** Linux counts CPU time in hundredths of a second. */
const TICK_MICROSECONDS = 10_000;
const SERVERS: Record<string, string> = { postgres: 'PostgreSQL', java: 'Kafka', minio: 'MinIO' };

/** Empty for a process that has ended meanwhile. */
function about(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function statOf(pid: number) {
  const [, command = '', rest = ''] = /\((.*)\) (.*)/s.exec(about(pid, 'stat')) ?? [];
  const fields = rest.split(' ').map(Number);
  const [user = 0, system = 0, childrensUser = 0, childrensSystem = 0] = fields.slice(11);
  return { pid, command, parent: fields[1], own: user + system, ofEndedChildren: childrensUser + childrensSystem };
}

/** The microseconds of CPU so far of this process and those below it: by server, or by the roles that it plays. */
function cpuTimes(leftOut: number): Map<string, number> {
  const stats = readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && pid !== leftOut)
    .map(statOf);
  const family = stats.filter(({ pid }) => pid === process.pid);
  const times = new Map<string, number>();
  for (const { pid, command, own, ofEndedChildren } of family) {
    family.push(...stats.filter(({ parent }) => parent === pid));
    const name = SERVERS[command] ?? /--roles\0([^\0]+)/.exec(about(pid, 'cmdline'))?.[1] ?? 'load generator';
    const ticks = own + (command === 'postgres' ? ofEndedChildren : 0);
    times.set(name, (times.get(name) ?? 0) + ticks * TICK_MICROSECONDS);
  }
  return times;
}

/** The microseconds of CPU that each server but the shared one spends while some work is done. Needs Linux. */
export async function cpuOf({ server }: Bench, work: () => Promise<unknown>): Promise<Map<string, number>> {
  const { pid } = server.processes()[0]!;
  const before = cpuTimes(pid);
  await work();
  return new Map([...cpuTimes(pid)].map(([name, time]) => [name, time - (before.get(name) ?? 0)]));
}

/** CPU times as a cell of the table, each divided among `count` pieces of work. */
export const shares = (times: Map<string, number>, count: number): string =>
  [...times].map(([name, time]) => `${(time / count).toFixed(1)} µs ${name}`).join('\n');

/** The most memory that a process has held, in megabytes. Needs Linux. */
export const peakMegabytes = (pid: number): number =>
  Math.round((Number(/^VmHWM:\s*(\d+)/m.exec(about(pid, 'status'))![1]) * 1024) / 1e6);
