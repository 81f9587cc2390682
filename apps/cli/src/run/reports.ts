import { stat } from 'node:fs/promises';
import { LIMITS, messageOf } from '@readback/contracts';
import { type JunitReport, readJunit } from '@readback/formats';
import { glob } from 'tinyglobby';
import { openInput } from '../input/open-input';
import { readText } from '../input/text';

export interface Reports {
  /** The files that the command wrote. */
  paths: string[];
  read: JunitReport[];
  /** Why `read` may not be all of the tests. */
  faults: string[];
}

/** Some file systems keep times to the nearest two seconds. */
const CLOCK_SLACK_MS = 2_000;

/** When each matching file was last written. */
async function writeTimes(patterns: string[]): Promise<Map<string, number>> {
  const ignore = patterns.some((pattern) => pattern.includes('node_modules'))
    ? []
    : ['**/node_modules/**', '**/.git/**'];
  const paths = (await glob(patterns, { dot: true, expandDirectories: false, ignore })).sort();
  return new Map(await Promise.all(paths.map(async (path) => [path, (await stat(path)).mtimeMs] as const)));
}

async function readAll(paths: string[]): Promise<Reports> {
  const reports: Reports = { paths, read: [], faults: [] };
  for (const path of paths) {
    try {
      reports.read.push(readJunit(await readText(await openInput(path), LIMITS.junitBytes)));
    } catch (error) {
      const message = messageOf(error);
      reports.faults.push(message.startsWith(path) ? message : `${path}: ${message}`);
    }
  }
  return reports;
}

/**
 * Call it before the command, and its result after. That gives the reports written in between: one that was there
 * before, or that was only moved into place, is an earlier run's. Neither call rejects.
 */
export async function watchReports(patterns: string[]): Promise<() => Promise<Reports>> {
  const before = writeTimes(patterns);
  await before.catch(() => {});
  const since = Date.now() - CLOCK_SLACK_MS;
  const none = (fault: string): Reports => ({ paths: [], read: [], faults: [fault] });
  return async () => {
    try {
      const [earlier, now] = [await before, await writeTimes(patterns)];
      const fresh = [...now].filter(([path, time]) => time >= since && time !== earlier.get(path));
      if (fresh.length > 0) return await readAll(fresh.map(([path]) => path));
      return none(
        `the command wrote no report that matches ${patterns.join(' or ')}${now.size > 0 ? '; older ones do not count' : ''}`,
      );
    } catch (error) {
      return none(`the reports cannot be listed: ${messageOf(error)}`);
    }
  };
}
