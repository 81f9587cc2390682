import { isoTime, type ItemInput } from '@readback/contracts';
import type { Readback } from '@readback/sdk';

const RUN = 'dispute-7731';
const STARTED_AGO_MS = 5 * 60_000;
const LIMIT_RULE = 'Refunds above £500 need a reviewer’s approval.';
const POLICY = `Refund policy

1. A duplicate charge is refunded in full, to the account that paid it.
2. ${LIMIT_RULE}
3. A refund reaches the account within five working days.
`;

export interface Cast {
  ledger: Readback;
  harness: Readback;
  model: Readback;
  reviewer: Readback;
}

/** One conversation with a little of everything: folded work, a refusal, unbound evidence, a correction and questions. */
export async function dispute({ ledger, harness, model, reviewer }: Cast): Promise<void> {
  let time = Date.now() - STARTED_AGO_MS;
  const publish = async (by: Readback, ...items: ItemInput[]) => {
    const { accepted } = await by.publish(
      items.map((item) => ({ run: RUN, event_ts: isoTime((time += 2_000)), ...item })),
    );
    return accepted.map(({ id }) => id);
  };
  const say = (turn: number, role: 'system' | 'user' | 'assistant', text: string): ItemInput => ({
    type: 'turn',
    run: RUN,
    turn,
    role,
    text,
  });
  const call = (turn: number, call_id: string, name: string, args: object, output: object) =>
    [
      { type: 'action', run: RUN, turn, call_id, name, arguments: args },
      { type: 'result', run: RUN, call_id, ok: true, output },
    ] as ItemInput[];

  const { sha256: policy } = await harness.artifacts.put(POLICY, {
    name: 'refund-policy.txt',
    media_type: 'text/plain',
  });
  const payments = [
    { id: 'pay_9001', amount: 64 },
    { id: 'pay_9002', amount: 64 },
    { id: 'pay_9003', amount: 820 },
  ];
  const opening = await publish(
    harness,
    say(
      0,
      'system',
      'You are the bank’s support agent. Follow the refund policy, and never promise what you have not done.',
    ),
    say(1, 'user', 'A hotel charged me £64 twice, and then £820 for a room that I had cancelled.'),
    ...call(1, 'call_1', 'find_customer', { phone_ends: '0142' }, { customer_id: 'cust_88' }),
    ...call(1, 'call_2', 'list_payments', { customer_id: 'cust_88' }, { payments }),
    ...call(1, 'call_3', 'issue_refund', { payment_id: 'pay_9002' }, { status: 'sent' }),
    say(2, 'assistant', 'I have refunded the second £64. It will be with you by tomorrow.'),
  );
  await ledger.publish([{ type: 'state', entity: 'pay_9002', state: { refunded: true }, event_ts: isoTime(time) }]);
  const quoting = (summary: string, quote: string) => ({
    summary,
    control: 'policy-answer',
    cites: [{ artifact: policy, label: 'Refund policy', quote }],
  });
  const [, promise] = await publish(
    model,
    { turn: 2, control: 'refund', entity: 'pay_9002', summary: 'I have refunded the second £64.' },
    { turn: 2, ...quoting('The refund will be with you by tomorrow.', 'within one working day') },
  );

  await publish(
    harness,
    say(3, 'user', 'And the £820?'),
    {
      type: 'decision',
      outcome: 'refused',
      summary: 'Did not refund pay_9003 (£820).',
      rule: { id: 'refund-limit', version: 3, text: LIMIT_RULE },
    },
    { type: 'result', run: RUN, call_id: 'call_9', ok: true, output: { case: 'opened' } },
  );
  await publish(
    model,
    ...call(3, 'own_1', 'notify_hotel', { payment_id: 'pay_9003' }, { notified: true }),
    // An agent's key may not approve, so the log keeps a refusal in place of this.
    { type: 'approval', run: RUN, call_id: 'call_4', approved: true, by: 'support-bot' },
  );
  await publish(
    harness,
    say(
      4,
      'assistant',
      'That one needs a reviewer, so I have asked for one. And I was wrong about the timing: it can take five working days.',
    ),
  );

  const evidence = [
    { event: opening[1]!, label: 'What the customer said' },
    { event: opening[5]!, label: 'The payments' },
  ];
  const [, earlier] = await publish(
    model,
    { turn: 4, supersedes: promise, ...quoting('The refund can take five working days.', 'within five working days') },
    {
      type: 'question',
      question: 'Should the hotel’s further charges be held?',
      choices: ['Hold them', 'Let them through'],
      evidence,
    },
    {
      type: 'question',
      question: 'May I refund £820 for the cancelled hotel room?',
      choices: ['Refund in full', 'Open a chargeback', 'Decline'],
      recipient: 'disputes',
      evidence: [...evidence, { artifact: policy, label: 'Refund policy', quote: LIMIT_RULE }],
    },
  );
  await reviewer.questions.answer(earlier!, { choice: 'Hold them', text: 'Until the dispute is closed.' });
}
