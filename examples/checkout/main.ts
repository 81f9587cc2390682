// From the repository's root, after `npm run setup`: node tools/run-ts.mjs examples/checkout/main.ts
import type { Packet, PublishAnswer } from '@readback/contracts';
import { startEmbeddedPostgres } from '@readback/platform';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';

const BIN = 'dist/readback.js';
const folder = await mkdtemp(join(tmpdir(), 'readback-checkout-'));
// Nothing of the caller's own Readback is inherited, so the example can reach only the server that it starts.
const env = { PATH: process.env.PATH, READBACK_DATA: join(folder, 'readback') };

const readback = (args: string[], input?: string) =>
  execFileSync(process.execPath, [BIN, ...args], { env, input, encoding: 'utf8' });
const show = (...args: string[]) => console.log(`$ readback ${args.join(' ')}\n${readback(args)}`);

async function investigate(shop: pg.Client): Promise<void> {
  const [incident] = (await shop.query<Record<string, Date>>('table incident')).rows;
  const window = Object.entries(incident!).map(([name, time]) => `${name}=${time.toISOString()}`);
  const measureAndClaim = (...options: string[]) => {
    const { id } = JSON.parse(readback(['packet', 'conversion-change', ...window, ...options, '--json'])) as Packet;
    show('packet', 'show', id);
    const claim = {
      summary: 'Higher prices on mobile cut conversion.',
      control: 'conversion-fell',
      cites: [{ event: id }],
    };
    const { accepted } = JSON.parse(readback(['publish', '-', '--json'], JSON.stringify(claim))) as PublishAnswer;
    show('claims', accepted[0]!.id);
    return id;
  };

  show('apply', 'examples/checkout/definitions.yaml');
  console.log('# The half hour has just ended, and eu-west is behind. The gate turns a claim on this packet down.\n');
  const first = measureAndClaim('--data-cutoff', incident!.window_end!.toISOString());

  console.log('# The late rows arrive. The first packet still reproduces, and a new one has all of the window.\n');
  await shop.query(await readFile('examples/checkout/late-rows.sql', 'utf8'));
  show('packet', 'rerun', first);
  measureAndClaim('--data-cutoff', new Date(incident!.window_end!.getTime() + 90_000).toISOString());
}

async function withServer(shopUrl: string, work: () => Promise<void>): Promise<void> {
  const config = join(folder, 'readback.yaml');
  await writeFile(config, 'sources:\n  shop: { url: "${SHOP_URL}" }\n');
  const args = [BIN, 'serve', '--port', '0', '--data', env.READBACK_DATA, '--config', config];
  const server = spawn(process.execPath, args, {
    env: { ...env, SHOP_URL: shopUrl },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'close');
  try {
    await new Promise((listening, failed) => {
      server.stdout.on('data', (text: Buffer) => text.includes('is listening') && listening(true));
      void ended.then(() => failed(new Error('the server did not start')));
    });
    await work();
  } finally {
    server.kill('SIGINT');
    await ended;
  }
}

const postgres = await startEmbeddedPostgres(join(folder, 'shop'));
const shop = new pg.Client(postgres.url);
try {
  await shop.connect();
  await shop.query(await readFile('examples/checkout/shop.sql', 'utf8'));
  await withServer(postgres.url, () => investigate(shop));
} finally {
  await shop.end();
  await postgres.stop();
  await rm(folder, { recursive: true, force: true });
}
