import pg from 'pg';

const RECONNECT_MS = 500;
const CONNECT_TIMEOUT_MS = 5_000;

/** Hears one NOTIFY channel, and reconnects by itself. */
export class Listener {
  /** Whether notifications reach it now. */
  listening = false;
  private client?: pg.Client;
  private timer?: NodeJS.Timeout;
  private closed = false;

  /** `onGap` is called after each connection: notifications before it may have been missed. */
  constructor(
    private readonly url: string,
    private readonly channel: string,
    private readonly onPayload: (payload: string) => void,
    private readonly onGap: () => void,
  ) {}

  async start(): Promise<void> {
    const client = new pg.Client({
      connectionString: this.url,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    });
    this.client = client;
    const retry = () => {
      if (this.closed || this.client !== client) return;
      [this.client, this.listening] = [undefined, false];
      void client.end();
      this.timer = setTimeout(() => void this.start(), RECONNECT_MS);
    };
    client.on('error', retry).on('end', retry);
    client.on('notification', ({ payload }) => this.onPayload(payload ?? ''));
    await client
      .connect()
      .then(() => client.query(`listen ${this.channel}`))
      .then(() => {
        this.listening = this.client === client;
        this.onGap();
      }, retry);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.client?.end();
  }
}
