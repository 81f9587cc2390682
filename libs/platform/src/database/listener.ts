import { Connection } from './connection';

const RECONNECT_MS = 500;
/** A dead connection is as quiet as an idle one, so the listener asks for a sign of life three times in this long. */
const SILENCE_MS = 15_000;

/** Hears one NOTIFY channel, and reconnects by itself. */
export class Listener {
  /** Whether notifications reach it now. */
  listening = false;
  private client?: Connection;
  private timer?: NodeJS.Timeout;
  private closed = false;

  /** `onGap` is called after each connection: notifications before it may have been missed. */
  constructor(
    private readonly url: string,
    private readonly channel: string,
    private readonly onPayload: (payload: string) => void,
    private readonly onGap: () => void,
    private readonly silenceMs = SILENCE_MS,
  ) {}

  async start(): Promise<void> {
    const client = new Connection({ connectionString: this.url, silenceMs: this.silenceMs });
    this.client = client;
    const retry = () => {
      if (this.closed || this.client !== client) return;
      [this.client, this.listening] = [undefined, false];
      void client.end();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.start(), RECONNECT_MS);
    };
    const pulse = () => {
      if (this.closed || this.client !== client) return;
      this.timer = setTimeout(() => void client.query('').then(pulse, retry), this.silenceMs / 3);
    };
    client.on('error', retry).on('end', retry);
    client.on('notification', ({ payload }) => this.onPayload(payload ?? ''));
    await client
      .connect()
      .then(() => client.query(`listen ${this.channel}`))
      .then(() => {
        this.listening = this.client === client;
        pulse();
        this.onGap();
      }, retry);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.client?.end();
  }
}
