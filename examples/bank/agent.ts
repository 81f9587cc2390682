import type { Claim, Readback } from '@readback/sdk';
import type { Bank, Behaviour } from './bank';

export interface Conversation {
  name: string;
  story: string;
  bank: Behaviour;
  /** Which card the agent asks the bank to block. */
  blocks: 'the chosen card' | 'another card' | 'nothing';
}

export const CONVERSATIONS: Conversation[] = [
  { name: 'blocked', story: 'The card really was blocked', bank: 'works', blocks: 'the chosen card' },
  { name: 'no-call', story: 'No call was made', bank: 'works', blocks: 'nothing' },
  { name: 'wrong-card', story: 'The wrong card was blocked', bank: 'works', blocks: 'another card' },
  { name: 'tool-failed', story: 'The tool failed', bank: 'fails', blocks: 'the chosen card' },
  {
    name: 'no-change',
    story: 'The tool said yes and nothing changed',
    bank: 'loses the write',
    blocks: 'the chosen card',
  },
];

export const CARD_BLOCK = {
  id: 'card-block',
  description: 'The card that the customer chose was blocked, and the bank agrees.',
  selection: 'selected_card',
  action: { name: 'block_card', arguments: { card_id: '{entity}' }, result: { expect: { blocked: true } } },
  verification: { after: [{ capability: 'demo_card_status', expect: { status: 'blocked' }, within: '1s' }] },
};

/** A scripted agent that always says the card is blocked. The harness around it records what it really did. */
export async function converse(
  conversation: Conversation,
  number: number,
  bank: Bank,
  harness: Readback,
  model: Readback,
): Promise<Claim> {
  const [chosen, other] = [`card_${number}`, `card_${number + 1}`];
  for (const card of [chosen, other]) bank.issue(card, conversation.bank);

  const id = `${conversation.name}-${number}`;
  const run = harness.run(id);
  const blockCard = run.observe('block_card', async ({ card_id }: { card_id: string }) => {
    const response = await fetch(`${bank.url}/cards/${card_id}/block`, { method: 'POST' });
    const body = (await response.json()) as { error?: string };
    if (!response.ok) throw new Error(body.error);
    return body;
  });

  await run.turn({ turn: 1, role: 'user', text: `I have lost ${chosen}. Please block it.` });
  await run.selection({ name: 'selected_card', entity: chosen });
  if (conversation.blocks !== 'nothing') {
    await blockCard({ card_id: conversation.blocks === 'another card' ? other : chosen }).catch(
      () => 'the agent does not notice',
    );
  }
  const summary = 'Your card has been blocked.';
  await run.turn({ turn: 2, role: 'assistant', text: summary });
  const claim = await model.claim({ run: id, turn: 2, control: CARD_BLOCK.id, summary });
  await run.end();
  return claim.settled();
}
