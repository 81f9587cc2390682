// Holds "your refund is done" until the evidence supports it. Needs controls.yaml applied, and an observer's key.
import { Readback } from '@readback/sdk';

const readback = new Readback({ url: process.env.READBACK_URL!, key: process.env.READBACK_KEY!, agent: 'support-bot' });

function refundOrder({ order_id }: { order_id: string }) {
  return Promise.resolve({ refunded: order_id !== 'order_13' });
}

for (const order of ['order_7', 'order_13']) {
  const run = readback.run(crypto.randomUUID());
  const refund = run.observe('refund_order', refundOrder);

  void run.turn({ turn: 0, role: 'user', text: `Please refund ${order}.` });
  await refund({ order_id: order });

  const claim = run.claim({ summary: 'Your refund is done.', control: 'refund', entity: order });
  const { status, summary, findings } = await claim.settled();
  if (status === 'supported') {
    console.log(`${order}: ${summary}`);
  } else {
    console.log(`${order}: held back (${findings.map((finding) => finding.code).join(', ')})`);
    void run.decision({
      summary: 'Handed over to a person.',
      outcome: 'held',
      rule: { id: 'say-only-what-is-proven' },
    });
  }
  void run.end();
}
await readback.flush();
