import { randomInt } from 'node:crypto';
import getPort, { portNumbers } from 'get-port';

export const LOOPBACK = '127.0.0.1';

/** From below the range that the kernel hands out, where no connection takes the port of a stopped server. */
export const lastingPort = (): Promise<number> =>
  getPort({ host: LOOPBACK, port: portNumbers(randomInt(20_000, 31_000), 32_000) });
