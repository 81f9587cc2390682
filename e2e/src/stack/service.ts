import { setTimeout as sleep } from 'node:timers/promises';

const START_TIMEOUT_MS = 300_000;
const POLL_MS = 100;

/** A server of the stack. It keeps its ports and its data from one start to the next. */
export interface Service {
  /** Resolves when the server answers requests. */
  start(): Promise<void>;
  /** A clean shutdown. */
  stop(): Promise<void>;
  /** SIGKILL. */
  kill(): Promise<void>;
  /** Stops the server if it is running, and starts it. */
  restart(): Promise<void>;
  /** Undefined while it is not running, and in a container. */
  pid(): number | undefined;
}

export type Signal = 'SIGTERM' | 'SIGKILL';

/** One way to run a server. `end` does nothing to a server that is not running. */
export interface Runner {
  begin(): Promise<void>;
  end(signal: Signal): Promise<void>;
  isRunning(): Promise<boolean>;
  log(): Promise<string>;
  pid?(): number | undefined;
}

/** What the servers of one stack share. */
export interface Site {
  runtime: 'processes' | 'containers';
  /** A temporary folder. */
  folder: string;
  /** Runs when the stack stops, last registered first. */
  onStop(cleanUp: () => Promise<unknown>): void;
}

/** `probe` rejects while the server does not answer. */
export function serviceOf(site: Site, name: string, runner: Runner, probe: () => Promise<unknown>): Service {
  const answers = () =>
    probe().then(
      () => true,
      () => false,
    );
  const service: Service = {
    async start() {
      if (!(await runner.isRunning())) await runner.begin();
      const deadline = Date.now() + START_TIMEOUT_MS;
      while (!(await answers())) {
        if (Date.now() > deadline || !(await runner.isRunning())) {
          throw new Error(`${name} did not start. Its log ends:\n${(await runner.log()).slice(-4000)}`);
        }
        await sleep(POLL_MS);
      }
    },
    stop: () => runner.end('SIGTERM'),
    kill: () => runner.end('SIGKILL'),
    restart: () => service.stop().then(() => service.start()),
    pid: () => runner.pid?.(),
  };
  site.onStop(() => service.kill());
  return service;
}

/** Like `Promise.all`, but waits for every start, so that none is under way when a failure is cleaned up. */
export async function together<T extends readonly unknown[] | []>(starts: T) {
  await Promise.allSettled(starts);
  return Promise.all(starts);
}
