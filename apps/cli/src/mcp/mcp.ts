import { createInterface } from 'node:readline';
import { connect, findServer } from '../connect';
import { write } from '../output/terminal';
import { Relay } from './relay';

async function relayAll(url: string, key: string): Promise<void> {
  const relay = new Relay(connect({ url, key }), (text) => write(`${text}\n`));
  // Latin-1 keeps each byte, so that the relay can refuse invalid UTF-8.
  const lines = createInterface({ input: process.stdin.setEncoding('latin1'), crlfDelay: Infinity });
  const hangUp = () => {
    lines.close();
    process.stdin.destroy();
    relay.cancelAll();
  };
  // A host that has closed the input sends a signal soon after, and the session's key is still to be revoked.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, hangUp);
  for await (const line of lines) if (/[^ \t]/.test(line)) await relay.take(Buffer.from(line, 'latin1'));
  await relay.idle();
}

/**
 * The admin key that other commands find by themselves would let a model vouch for its own claims. So without
 * READBACK_KEY the model gets an agent key that lasts for this session.
 */
export async function serveMcp(): Promise<void> {
  const { url, key } = findServer();
  if (process.env.READBACK_KEY) return relayAll(url, key);
  const { keys } = connect({ url, key, retryMs: 0 });
  const session = await keys.create({ name: 'mcp', role: 'agent' });
  await relayAll(url, session.key).finally(() => keys.revoke(session.id));
}
