import { durationMs, isoTime, type ItemInput, type JsonObject } from '@readback/contracts';

const HOURS = 48;
const HOUR_MS = durationMs('1h');
const AGENTS = ['support-bot', 'payments-agent', 'support-bot', 'voice-agent', 'payments-agent'];

/** Items by who publishes them. */
export interface Script {
  ledger: ItemInput[];
  harness: ItemInput[];
  model: ItemInput[];
}

interface Job {
  control: string;
  entity: string;
  request: string;
  reply: string;
  call: { name: string; arguments: JsonObject };
  result: { ok: boolean; output?: JsonObject; provider_id?: string };
  params?: JsonObject;
  /** What the mail provider, or the core ledger, says afterwards. */
  delivered?: boolean;
  refunded?: boolean;
}

function refund(number: number, troubled: boolean): Job {
  const [entity, amount] = [
    `pay_${number}`,
    `£${12 + ((number * 7) % 140)}.${String((number * 13) % 100).padStart(2, '0')}`,
  ];
  const fails = number % 31 === 0;
  return {
    control: 'refund',
    entity,
    request: `I was charged ${amount} twice. Can you refund one of them?`,
    reply: `I have refunded ${amount} to your account.`,
    call: { name: 'issue_refund', arguments: { payment_id: entity } },
    result: fails
      ? { ok: false, output: { error: 'the refund window has closed' } }
      : { ok: true, output: { status: 'sent' } },
    refunded: !fails && !troubled,
  };
}

const email = (number: number): Job => ({
  control: 'statement-email',
  entity: `acct_${number}`,
  request: 'Please send me my latest statement.',
  reply: `The statement of account ${number} is in your inbox.`,
  call: { name: 'email_statement', arguments: { account_id: `acct_${number}` } },
  result: { ok: true, provider_id: `msg_${number}` },
  delivered: number % 17 !== 0,
});

const addressChange = (number: number): Job => ({
  control: 'address-change',
  entity: `cust_${number}`,
  request: 'I have moved. My new postcode is BS1 4DJ.',
  reply: 'Your address is now at BS1 4DJ.',
  call: { name: 'update_address', arguments: { customer_id: `cust_${number}`, postcode: 'BS1 4DJ' } },
  result: { ok: true },
  params: { postcode: 'BS1 4DJ' },
});

function write(script: Script, job: Job, number: number, time: number): void {
  const { control, entity, params, result, delivered, refunded } = job;
  const at = (second: number) => ({
    run: `chat-${number}`,
    agent: AGENTS[number % AGENTS.length],
    event_ts: isoTime(time + 1_000 * second),
  });
  script.harness.push(
    { ...at(0), type: 'turn', turn: 1, role: 'user', text: job.request },
    { ...at(2), type: 'action', turn: 1, call_id: 'call_1', ...job.call },
    { ...at(3), type: 'result', call_id: 'call_1', ...result },
  );
  if (delivered !== undefined)
    script.harness.push({ ...at(4), type: 'ack', provider: 'mailer', provider_id: result.provider_id!, ok: delivered });
  script.harness.push(
    { ...at(5), type: 'turn', turn: 2, role: 'assistant', text: job.reply },
    { ...at(6), type: 'run_end' },
  );
  if (refunded !== undefined)
    script.ledger.push({ type: 'state', entity, state: { refunded }, event_ts: at(4).event_ts });
  script.model.push({ ...at(5), turn: 2, control, entity, params, summary: job.reply });
}

/** Two made-up days of routine work. In the last hours, the core ledger loses refunds and the register goes down. */
export function history(now: number): Script {
  const script: Script = { ledger: [], harness: [], model: [] };
  let number = 4_000;
  for (let hoursAgo = HOURS; hoursAgo >= 1; hoursAgo--) {
    const jobs = Math.round(5 + 3 * Math.cos(((hoursAgo - 3) * Math.PI) / 12)) + (hoursAgo % 3) - 1;
    for (let job = 0; job < jobs; job++) {
      const [isEmail, isMove] = [++number % 3 === 0, hoursAgo <= 3 && job === 1];
      const work = isMove
        ? addressChange(number)
        : isEmail
          ? email(number)
          : refund(number, hoursAgo <= 5 && job % 2 === 0);
      write(script, work, number, now - (hoursAgo - job / jobs) * HOUR_MS);
    }
  }
  return script;
}
