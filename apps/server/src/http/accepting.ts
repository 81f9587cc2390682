import { setImmediate } from 'node:timers/promises';

/** A flood of connections holds work up for no more turns of the event loop than this at a time. */
const MAX_TURNS = 512;

let accepted = false;
let draining: Promise<void> | undefined;

async function drain(): Promise<void> {
  for (let turn = 0; accepted && turn < MAX_TURNS; turn++) {
    accepted = false;
    await setImmediate();
  }
  draining = undefined;
}

/** Call it for each new connection. */
export function noteConnection(): void {
  accepted = true;
  draining ??= setImmediate().then(drain);
}

/**
 * Node accepts one connection in each turn of the event loop, so while turns are long a new client waits for seconds
 * behind a flood's connections. Work that awaits this begins once those that were waiting have been accepted.
 */
export const connectionsAccepted = (): Promise<void> | undefined => draining;
