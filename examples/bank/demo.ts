import type { Demo, Role, RunningServer } from '@readback/contracts';
import { Readback } from '@readback/sdk';
import { CARD_BLOCK, CONVERSATIONS, converse } from './agent';
import { startBackOffice } from './back-office';
import { type Bank, startBank } from './bank';
import { reviewScene, setScene } from './scenery';

const WORKSPACE = 'demo';

async function play(server: RunningServer, bank: Bank): Promise<void> {
  const { url } = server;
  const key = await server.provision(WORKSPACE);
  const admin = new Readback({ url, key });
  await admin.apply({ controls: [CARD_BLOCK] });
  const keyIds: string[] = [];
  const publisher = async (name: string, role: Role, agent?: string) => {
    const { id, key } = await admin.keys.create({ name, role });
    keyIds.push(id);
    return new Readback({ url, key, agent });
  };
  const cast = {
    harness: await publisher('harness', 'observer', 'support-bot'),
    model: await publisher('support-bot', 'agent', 'support-bot'),
    ledger: await publisher('core-ledger', 'observer'),
    reviewer: await publisher('disputes', 'reviewer'),
  };
  const { items, as_of_seq } = await admin.claims.list({ limit: 1 });
  const isNew = items.length === 0;
  if (isNew) await setScene(admin, cast);

  // Each start has cards and runs of its own.
  const first = 100 * (as_of_seq + 1);
  const claims = await Promise.all(
    CONVERSATIONS.map((conversation, at) => converse(conversation, first + 2 * at, bank, cast.harness, cast.model)),
  );
  if (isNew) await reviewScene(admin, cast);
  for (const id of keyIds) await admin.keys.revoke(id);

  console.log('\nFive times, an agent said "Your card has been blocked." Readback asked the bank:\n');
  claims.forEach(({ level, status, findings }, at) => {
    console.log(
      `  ${CONVERSATIONS[at]!.story.padEnd(40)}${level.padEnd(11)}${status.padEnd(14)}${findings.map(({ code }) => code).join(', ')}`.trimEnd(),
    );
  });
  console.log(`\nOpen the console, signed in to the workspace "${WORKSPACE}":\n\n  ${url}/#key=${key}`);
  console.log('\nOr look from a terminal:\n');
  console.log(`  export READBACK_URL=${url}\n  export READBACK_KEY=${key}\n  npx readback claims\n`);
  console.log(`The API reference is at ${url}/docs. Ctrl-C stops the server.`);
}

export async function startDemo(): Promise<Demo> {
  const [bank, backOffice] = await Promise.all([startBank(), startBackOffice(WORKSPACE)]);
  const capability = { method: 'api', url: `${bank.url}/cards/{entity}`, probe: 'card_1', workspace: WORKSPACE };
  return {
    config: { capabilities: { demo_card_status: capability, ...backOffice.capabilities } },
    play: (server) => play(server, bank),
    stop: async () => void (await Promise.all([bank.stop(), backOffice.stop()])),
  };
}
