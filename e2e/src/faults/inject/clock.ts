import { execFileSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Site } from '../../stack/service';
import type { Chance } from '../chance';
import type { Fault } from './fault';

/** The loader fills in `$LIB`. */
const LIBFAKETIME = '/usr/$LIB/faketime/libfaketimeMT.so.1';
/** The library reads its file again when a whole second has passed. */
const NOTICED_MS = 2_000;
const STEPS_S = [2, 10, 60, 600];

/** A wall clock for the processes that get its `env`. The machine's is not touched. */
export function openClock(site: Site, name: string, steppable: boolean) {
  const file = join(site.folder, `${name}.clock`);
  const setBack = (seconds: number) => {
    writeFileSync(`${file}.new`, `-${seconds}\n`);
    renameSync(`${file}.new`, file);
  };
  const env = {
    LD_PRELOAD: LIBFAKETIME,
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_CACHE_DURATION: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    // With this fix a JVM's timed waits return at once, and it spins.
    FAKETIME_FORCE_MONOTONIC_FIX: '0',
    NO_FAKE_STAT: '1',
  };
  if (steppable) {
    // The loader passes over a library that is not there.
    setBack(3600);
    const seen = Number(execFileSync('date', ['+%s'], { env: { ...process.env, ...env }, stdio: 'pipe' }));
    if (Date.now() / 1000 - seen < 3600) throw new Error('Install libfaketime, or leave "clock" out of --faults.');
    setBack(0);
  }
  return { env: steppable ? env : {}, setBack };
}

export const clockFault = (target: string, chance: Chance, clockOf: () => ReturnType<typeof openClock>): Fault => ({
  kind: 'clock',
  target,
  async inject() {
    const clock = clockOf();
    clock.setBack(chance.pick(STEPS_S));
    await sleep(NOTICED_MS);
    return () => clock.setBack(0);
  },
});
