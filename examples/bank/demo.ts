import type { Demo, RunningServer } from '@readback/contracts';
import { Readback } from '@readback/sdk';
import { CARD_BLOCK, CONVERSATIONS, converse } from './agent';
import { type Bank, startBank } from './bank';

const WORKSPACE = 'demo';

async function play({ url, provision }: RunningServer, bank: Bank): Promise<void> {
  const key = await provision(WORKSPACE);
  const admin = new Readback({ url, key });
  await admin.apply({ controls: [CARD_BLOCK] });
  const keys = [
    await admin.keys.create({ name: 'harness', role: 'observer' }),
    await admin.keys.create({ name: 'support-bot', role: 'agent' }),
  ];
  const [harness, model] = keys.map(({ key }) => new Readback({ url, key, agent: 'support-bot' }));

  // Each start has cards and runs of its own.
  const first = 100 * ((await admin.claims.list({ limit: 1 })).as_of_seq + 1);
  const claims = await Promise.all(
    CONVERSATIONS.map((conversation, at) => converse(conversation, first + 2 * at, bank, harness!, model!)),
  );
  for (const { id } of keys) await admin.keys.revoke(id);

  console.log('\nFive times, an agent said "Your card has been blocked." Readback asked the bank:\n');
  claims.forEach(({ level, status, findings }, at) => {
    console.log(
      `  ${CONVERSATIONS[at]!.story.padEnd(40)}${level.padEnd(11)}${status.padEnd(14)}${findings.map(({ code }) => code).join(', ')}`.trimEnd(),
    );
  });
  console.log(`\nLook for yourself, in the workspace "${WORKSPACE}":\n`);
  console.log(`  export READBACK_URL=${url}\n  export READBACK_KEY=${key}\n  npx readback claims\n`);
  console.log(`The API reference is at ${url}/docs. Ctrl-C stops the server.`);
}

export async function startDemo(): Promise<Demo> {
  const bank = await startBank();
  const capability = { method: 'api', url: `${bank.url}/cards/{entity}`, probe: 'card_1', workspace: WORKSPACE };
  return {
    config: { capabilities: { demo_card_status: capability } },
    play: (server) => play(server, bank),
    stop: () => bank.stop(),
  };
}
