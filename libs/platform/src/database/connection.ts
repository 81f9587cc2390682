import { Socket } from 'node:net';
import pg from 'pg';

const CONNECT_TIMEOUT_MS = 5_000;
/** The system's own default is two hours. */
const KEEP_ALIVE_MS = 10_000;

export const APPLICATION = 'readback';

export interface ConnectionSettings extends pg.ClientConfig {
  /** By default there is no limit. */
  silenceMs?: number;
}

/**
 * A connection that ends, and fails its statement, once no byte has passed for `silenceMs`: a failover or a firewall
 * can leave it open and dead.
 */
export class Connection extends pg.Client {
  private readonly socket: Socket;

  constructor({ silenceMs = 0, ...settings }: ConnectionSettings = {}) {
    const socket = new Socket();
    super({
      application_name: APPLICATION,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      ...settings,
      stream: () => socket,
    });
    this.socket = socket.on('timeout', () => socket.destroy(new Error(`no answer for ${socket.timeout} ms`)));
    this.limitSilence(silenceMs);
    // A connection that fails also fails its statement, which is where the failure is reported.
    this.on('error', () => {});
  }

  /** 0 lifts the limit. */
  limitSilence(ms: number): void {
    this.socket.setTimeout(ms);
  }
}

/** The time-out is also that of the wait for a free connection. */
export const POOL = { Client: Connection, connectionTimeoutMillis: CONNECT_TIMEOUT_MS };
